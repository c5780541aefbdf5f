package server

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/writer"
	"cairn/internal/writer/watch"
)

// A diskWatch follows the room in the data folder. That of a PostgreSQL server cannot be
// known from here: it tells no client its free space.
type diskWatch struct {
	folder string
	perDay atomic.Int64
}

func (s *Server) checkDisk(ctx context.Context) error {
	space, err := spaceAt(s.disk.folder)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	} else if err != nil {
		return err
	}
	// Instances that share a PostgreSQL each have a folder. With SQLite there is one,
	// whatever the host or container is called today.
	var host string
	if s.options.Trail.Database != "" {
		host, _ = os.Hostname()
	}
	return s.writer.ReportAt(ctx, watch.Own, func(state source.State, m writer.Moment) []source.Report {
		report, perDay := watch.CheckDisk(state, host, m.Now, space)
		s.disk.perDay.Store(int64(perDay))
		return []source.Report{report}
	})
}

// storeCondition tells an alarm where to look when commits fail.
func (s *Server) storeCondition() event.StoreCondition {
	if s.options.Trail.Database != "" {
		return event.StoreCondition{OnPostgres: true}
	}
	space, err := spaceAt(s.disk.folder)
	if err != nil {
		return event.StoreCondition{}
	}
	return event.StoreCondition{DiskFree: space.Free, DiskSize: space.Size}
}

var (
	diskFreeDesc   = prometheus.NewDesc("cairn_disk_free_bytes", "Free space where the data folder is.", nil, nil)
	diskSizeDesc   = prometheus.NewDesc("cairn_disk_size_bytes", "The size of that file system.", nil, nil)
	diskGrowthDesc = prometheus.NewDesc("cairn_disk_growth_bytes_per_second", "The trend at which it fills. 0 until six hours are known.", nil, nil)
)

func (*diskWatch) Describe(descs chan<- *prometheus.Desc) {
	descs <- diskFreeDesc
	descs <- diskSizeDesc
	descs <- diskGrowthDesc
}

// Collect needs no database, and so still works when the disk is full.
func (d *diskWatch) Collect(metrics chan<- prometheus.Metric) {
	if space, err := spaceAt(d.folder); err == nil {
		metrics <- prometheus.MustNewConstMetric(diskFreeDesc, prometheus.GaugeValue, float64(space.Free))
		metrics <- prometheus.MustNewConstMetric(diskSizeDesc, prometheus.GaugeValue, float64(space.Size))
	}
	metrics <- prometheus.MustNewConstMetric(diskGrowthDesc, prometheus.GaugeValue, float64(d.perDay.Load())/86400)
}
