package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rote/rote/bench/internal/stats"
)

func (r *race) measured() bool { return len(r.laps) > 0 || r.load != nil || len(r.memory) > 0 }

// report prints each figure beside its target. A missed target is no error, since a busy machine can cause it.
func (r *race) report(w io.Writer) error {
	if !r.measured() {
		return fmt.Errorf("no task with a script, and neither \"saturation\" nor \"memory\", matches %q", r.only)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\nEvery run in these figures was right. The machine has %d cores. Times are medians, with the 95th percentile in brackets.\n", runtime.NumCPU())
	if len(r.laps) > 0 {
		fmt.Fprintln(&b, "\nTASK\tRUNS\tROTE\tWARM SCRIPT\tCOLD SCRIPT\tROTE / WARM\tCOLD / ROTE")
	}
	for _, l := range r.laps {
		ours := float64(stats.Median(l.rote))
		ofWarm, timesCold := 1.0, 1.5
		if l.local {
			ofWarm, timesCold = 0.7, 4
		}
		fmt.Fprintf(&b, "%s\t%d\t%s\t%s\t%s\t%s\t%s\n", l.file, len(l.rote), spread(l.rote), spread(l.warm), spread(l.cold),
			atMost(ours/float64(stats.Median(l.warm)), ofWarm), atLeast(float64(stats.Median(l.cold))/ours, timesCold))
	}
	if len(r.firstVisits) > 0 {
		fmt.Fprintf(&b, "\nFrom the API request to the site's first: %s; in ms, %s\n", spread(r.firstVisits), atMost(stats.Median(r.firstVisits).Seconds()*1000, 30))
	}
	if r.load != nil {
		ours, theirs := typical(r.load.rote), typical(r.load.script)
		fmt.Fprintf(&b, "\nAT SATURATION\tRUNS A MINUTE\tCPU FOR A RUN\nRote\t%.0f\t%d ms\nScript, %d at a time\t%.0f\t%d ms\nRote / script\t%s\t\n",
			ours.perMinute, ours.cpu.Milliseconds(), r.load.concurrency, theirs.perMinute, theirs.cpu.Milliseconds(), atLeast(ours.perMinute/theirs.perMinute, 1.2))
	}
	if len(r.memory) > 0 {
		fmt.Fprintln(&b, "\nAFTER RUNS\tSERVER, MiB\tDRIVER AND BROWSER\tALL")
		var most float64
		for _, f := range r.memory {
			most = max(most, f.server)
			fmt.Fprintf(&b, "%d\t%.0f\t%.0f\t%.0f\n", f.runs, f.server, f.browser, f.server+f.browser)
		}
		first, last := r.memory[1], r.memory[len(r.memory)-1]
		fmt.Fprintf(&b, "\nThe idle server at its largest, in MB: %s\nAll after run %d / after run %d: %s\n",
			atMost(most*(1<<20)/1e6, 150), last.runs, first.runs, atMost((last.server+last.browser)/(first.server+first.browser), 1.1))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, b.String())
	return errors.Join(err, table.Flush())
}

func spread(times []time.Duration) string {
	return fmt.Sprintf("%d ms (%d)", stats.Median(times).Milliseconds(), stats.Percentile(times, 95).Milliseconds())
}

func typical(all []burst) burst {
	var rates []float64
	var cpus []time.Duration
	for _, b := range all {
		rates, cpus = append(rates, b.perMinute), append(cpus, b.cpu)
	}
	return burst{stats.Median(rates), stats.Median(cpus)}
}

func atMost(figure, target float64) string {
	return against(figure, "at most", target, figure <= target)
}

func atLeast(figure, target float64) string {
	return against(figure, "at least", target, figure >= target)
}

func against(figure float64, bound string, target float64, met bool) string {
	if met {
		return fmt.Sprintf("%.2f (%s %g)", figure, bound, target)
	}
	return fmt.Sprintf("%.2f (%s %g: MISSED)", figure, bound, target)
}
