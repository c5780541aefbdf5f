package postgres

type Holder = holder

var EndIfStalled = endIfStalled
