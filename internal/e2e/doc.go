// Package e2e tests the real binary, as an operator and a sender meet it.
package e2e
