package main

type importUniSSHCmd struct{}
