//go:build linux

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"
	"golang.org/x/sys/unix"

	"github.com/b3ubot/b3ubot/internal/dev/testserver"
)

const fanOutLatency = 500 * time.Millisecond

// BenchmarkFanOut has a floor: each 50 files wait 500 ms for the server. It runs
// [bareMigration] by turns with the real one, to show what this machine adds to that.
func BenchmarkFanOut(b *testing.B) {
	for _, files := range []int{1000, 10_000} {
		b.Run(strconv.Itoa(files), func(b *testing.B) {
			migrate := migrateJob(b, files, fanOutLatency)
			var times, bareTimes []time.Duration
			var peak float64
			for b.Loop() {
				took, memory := migrate.measured(b)
				times, peak = append(times, took), max(peak, memory)
				bareTimes = append(bareTimes, bareMigration(b, files))
			}
			floor := float64(files) / fanOutWidth * fanOutLatency.Seconds()
			b.ReportMetric(median(times).Seconds(), "s")
			b.ReportMetric(median(times).Seconds()/floor, "x-floor")
			b.ReportMetric(median(bareTimes).Seconds()/floor, "bare-x-floor")
			b.ReportMetric(peak, "MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// bareMigration times only a migration's dealings with the server and the disk: each file is logged, synced and posted,
// and then all are replaced by renaming. It starts no program, parses no reply, scans nothing, and keeps nothing for undo.
func bareMigration(b *testing.B, files int) time.Duration {
	dir, text := b.TempDir(), []byte(source(50))
	path := func(i int) string { return filepath.Join(dir, fmt.Sprintf("f%d.py", i)) }
	forEach := func(do func(i int) error) {
		var group errgroup.Group
		group.SetLimit(fanOutWidth)
		for i := range files {
			group.Go(func() error { return do(i) })
		}
		require.NoError(b, group.Wait())
	}
	server := testserver.StartFunc(editReply(fanOutLatency))
	defer server.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: fanOutWidth}}
	log, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(b, err)
	defer log.Close()
	forEach(func(i int) error { return os.WriteFile(path(i), text, 0o644) })
	unix.Sync()

	started := time.Now()
	var syncs singleflight.Group // joining a sync that is under way is less safe than the trail is, and no slower
	forEach(func(int) error {
		_, writeErr := log.Write(text)
		_, syncErr, _ := syncs.Do("", func() (any, error) { return nil, log.Sync() })
		return errors.Join(writeErr, syncErr, post(client, server.URL+"/v1/chat/completions", text))
	})
	forEach(func(i int) error { return os.WriteFile(path(i)+".new", text, 0o644) })
	require.NoError(b, unix.Syncfs(int(log.Fd())))
	forEach(func(i int) error { return os.Rename(path(i)+".new", path(i)) })
	return time.Since(started)
}

func post(client *http.Client, url string, body []byte) error {
	response, err := client.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
