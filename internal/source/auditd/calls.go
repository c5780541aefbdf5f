package auditd

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/elastic/go-libaudit/v2/auparse"
)

// The kernel marks an architecture's number with these bits.
const (
	arch64Bit        = 0x80000000
	archLittleEndian = 0x40000000
)

// archNames has the architectures of linux/audit.h that the library lacks.
var archNames = map[uint64]string{
	0xc00000f3: "riscv64", 0x400000f3: "riscv32", 0xc0009026: "alpha", 0x4000005d: "arcompact", 0x5d: "arcompactbe",
	0x400000c3: "arcv2", 0xc3: "arcv2be", 0x400000fc: "csky", 0xa4: "hexagon", 0xbd: "microblaze", 0x400000a7: "nds32",
	0xa7: "nds32be", 0x5c: "openrisc", 0xc00000bf: "tilegx", 0x400000bf: "tilegx32", 0x400000bc: "tilepro",
	0x4000006e: "unicore", 0x5e: "xtensa",
}

// An arch is the architecture of a system call. Zero means that it is not known.
type arch uint64

func (a arch) name() string {
	if name, ok := archNames[uint64(a)]; ok {
		return name
	}
	return auparse.AuditArch(a).String()
}

func (a arch) bigEndian() bool { return a != 0 && a&archLittleEndian == 0 }

// sharedTables names the library's table for an architecture that numbers its calls as
// another does. That of aarch64 is the kernel's generic one.
var sharedTables = map[string]string{
	"armeb": "arm", "riscv64": "aarch64", "riscv32": "aarch64", "loongarch64": "aarch64", "loongarch32": "aarch64",
	"arcompact": "aarch64", "arcompactbe": "aarch64", "arcv2": "aarch64", "arcv2be": "aarch64", "csky": "aarch64",
	"hexagon": "aarch64", "nios2": "aarch64", "openrisc": "aarch64",
}

// Since Linux 5.1 a new call has one number everywhere. Those before firstCommonCall
// give 32-bit programs 64-bit times.
const firstTime64Call, firstCommonCall = 403, 424

// commonCalls are numbered from firstCommonCall.
var commonCalls = strings.Fields(`pidfd_send_signal io_uring_setup io_uring_enter io_uring_register open_tree move_mount
	fsopen fsconfig fsmount fspick pidfd_open clone3 close_range openat2 pidfd_getfd faccessat2 process_madvise epoll_pwait2
	mount_setattr quotactl_fd landlock_create_ruleset landlock_add_rule landlock_restrict_self memfd_secret process_mrelease
	futex_waitv set_mempolicy_home_node cachestat fchmodat2 map_shadow_stack futex_wake futex_wait futex_requeue statmount
	listmount lsm_get_self_attr lsm_set_self_attr lsm_list_modules mseal setxattrat getxattrat listxattrat removexattrat
	open_tree_attr file_getattr file_setattr listns rseq_slice_yield`)

// commonOffsets is what a few architectures add to those numbers.
var commonOffsets = map[string]int{
	"alpha": 110, "ia64": 1024, "mips": 4000, "mipsel": 4000, "mips64": 5000, "mipsel64": 5000, "mips64n32": 6000, "mipsel64n32": 6000,
}

// An x32 program sets x32Bit in the numbers of x86_64, and has a few calls of its own.
const x32Bit, firstX32Call = 0x40000000, 512

var x32Calls = strings.Fields(`rt_sigaction rt_sigreturn ioctl readv writev recvfrom sendmsg recvmsg execve ptrace
	rt_sigpending rt_sigtimedwait rt_sigqueueinfo sigaltstack timer_create mq_notify kexec_load waitid set_robust_list
	get_robust_list vmsplice move_pages preadv pwritev rt_tgsigqueueinfo recvmmsg sendmmsg process_vm_readv
	process_vm_writev setsockopt getsockopt io_setup io_submit execveat preadv2 pwritev2`)

var riscvCalls = map[int]string{258: "riscv_hwprobe", 259: "riscv_flush_icache"}

// call returns the name of a system call, or "" if it is not known.
func (a arch) call(number int) string {
	if a == 0 {
		return ""
	}
	name := a.name()
	if name == "x86_64" && number&x32Bit != 0 {
		number &^= x32Bit
		return cmp.Or(nth(x32Calls, number-firstX32Call), a.call(number))
	}
	if known := auparse.AuditSyscalls[cmp.Or(sharedTables[name], name)][number]; known != "" {
		return known
	}
	if strings.HasPrefix(name, "riscv") && riscvCalls[number] != "" {
		return riscvCalls[number]
	}
	number -= commonOffsets[name]
	if a&arch64Bit == 0 && firstTime64Call <= number && number < firstCommonCall {
		return auparse.AuditSyscalls["i386"][number]
	}
	return nth(commonCalls, number-firstCommonCall)
}

func nth(names []string, n int) string {
	if n < 0 || n >= len(names) {
		return ""
	}
	return names[n]
}

// enrichedCall returns the name that the host's own auditd gave a call, if it knew one.
func enrichedCall(enriched string) string {
	for f := range fields(enriched) {
		if f.name == "SYSCALL" && !strings.HasPrefix(f.value, "unknown") {
			return f.value
		}
	}
	return ""
}

// olderCalls gives, for a call that the library cannot summarise, one that does the same.
var olderCalls = map[string]string{
	"openat2": "openat", "open_by_handle_at": "open", "fchmodat2": "fchmodat",
	"setxattrat": "setxattr", "removexattrat": "removexattr", "file_setattr": "setxattr",
	"getxattrat": "getxattr", "listxattrat": "getxattr", "listxattr": "getxattr", "llistxattr": "getxattr", "flistxattr": "getxattr",
	"file_getattr": "stat", "statx": "stat", "faccessat2": "faccessat",
	"sendmmsg": "sendmsg", "recvmmsg": "recvmsg", "recvmmsg_time64": "recvmsg", "pidfd_send_signal": "kill",
}

// socketCalls are what socketcall does, by its first argument, as in linux/net.h.
var socketCalls = map[uint64]string{
	2: "bind", 3: "connect", 4: "listen", 5: "accept", 9: "send", 10: "recv", 11: "sendto", 12: "recvfrom",
	16: "sendmsg", 17: "recvmsg", 18: "accept4", 19: "recvmsg", 20: "sendmsg",
}

// familiarCall returns the name under which the library knows what a SYSCALL record did.
func familiarCall(data map[string]string) string {
	call := data["syscall"]
	if call == "socketcall" {
		which, _ := strconv.ParseUint(data["a0"], 16, 64)
		return cmp.Or(socketCalls[which], call)
	}
	return cmp.Or(olderCalls[call], withoutWidth(call))
}

// withoutWidth gives chown for chown32, and likewise for the other calls with which
// 32-bit programs pass wider ids, sizes and times.
func withoutWidth(call string) string {
	for _, suffix := range []string{"_time64", "64", "32"} {
		if plain, ok := strings.CutSuffix(call, suffix); ok {
			return plain
		}
	}
	return call
}
