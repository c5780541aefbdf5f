package sample

import (
	"fmt"
	"strings"
)

// Jobs returns audit.log lines for the commands "job FIRST" to "job LAST", which
// are a millisecond apart.
func Jobs(first, last int) string {
	var log strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&log, "type=SYSCALL %[1]s arch=c000003e syscall=59 success=yes exit=0 ppid=1 pid=%[2]d auid=1000 uid=1000 ses=2 "+
			`comm="job" exe="/usr/bin/job" key=(null)`+"\n"+
			`type=EXECVE %[1]s argc=2 a0="job" a1="%[2]d"`+"\n"+
			`type=PROCTITLE %[1]s proctitle="job"`+"\n", fmt.Sprintf("msg=audit(%d.%03d:%d):", 1767607200+n/1000, n%1000, n), n)
	}
	return log.String()
}
