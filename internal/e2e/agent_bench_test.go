package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
)

// BenchmarkAgentBacklog has the real agent spool a million recorded events while
// its server is down, and then deliver them. It reports the peak resident size.
func BenchmarkAgentBacklog(b *testing.B) {
	const copies, eventsEach = 340, 2936
	dir := b.TempDir()
	log, err := os.Create(filepath.Join(dir, "audit.log"))
	must(b, err)
	for recorded, i := sample.AuditLog(), 0; i < copies; i++ {
		_, err = log.Write(bytes.ReplaceAll(recorded, []byte("msg=audit(1798"), fmt.Appendf(nil, "msg=audit(%d", 1000+i)))
		must(b, err)
	}
	must(b, log.Close())
	must(b, os.WriteFile(filepath.Join(dir, "token"), []byte("t"), 0o600))

	for b.Loop() {
		var up atomic.Bool
		var delivered atomic.Int64 // when the latest body with events came
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !up.Load() {
				w.WriteHeader(http.StatusServiceUnavailable)
			} else if r.ContentLength > 1000 {
				delivered.Store(time.Now().UnixNano())
			}
		}))
		state := b.TempDir()
		agent := exec.Command(binary, "agent", "--server", server.URL, "--token-file", "token", "--log", "audit.log", "--state", state)
		agent.Dir = dir
		must(b, agent.Start())
		spooled := int64(-1)
		for size := int64(0); size != spooled; size = sizeOf(filepath.Join(state, "spool.db")) {
			spooled = size
			time.Sleep(5 * time.Second)
		}
		for up.Store(true); delivered.Load() == 0 || time.Since(time.Unix(0, delivered.Load())) < 2*time.Second; {
			time.Sleep(100 * time.Millisecond)
		}
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", agent.Process.Pid))
		must(b, err)
		peak, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		must(b, err)
		must(b, agent.Process.Kill())
		_ = agent.Wait()
		server.Close()
		b.ReportMetric(peak*1024/1e6, "peak-MB")
		b.ReportMetric(float64(spooled)/(copies*eventsEach), "spool-B/event")
		b.ReportMetric(copies*eventsEach/(agent.ProcessState.UserTime()+agent.ProcessState.SystemTime()).Seconds(), "events/cpu-s")
	}
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
