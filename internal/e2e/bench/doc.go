// Package bench measures Cairn beside a jsonb baseline and VictoriaLogs. It is all
// benchmark; `make bench` runs it, and docs/performance.md has the method.
package bench
