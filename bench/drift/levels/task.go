package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/demo"
)

// task is one invoice to enter.
type task struct {
	vendor string
	cents  int
}

// tasksFor gives every arm the same tasks, and a shorter run the first of a longer one's.
func tasksFor(seed uint64, level demo.Design, n int) []task {
	random, vendors := rand.New(rand.NewPCG(seed, uint64(level))), demo.Vendors()
	tasks := make([]task, n)
	for i := range tasks {
		limit := []int{10_00, 100_00, 1000_00, 5000_00}[random.IntN(4)]
		tasks[i] = task{vendors[random.IntN(len(vendors))], 1 + random.IntN(limit)}
	}
	return tasks
}

func (t task) amount() string { return fmt.Sprintf("%d.%02d", t.cents/100, t.cents%100) }

func (t task) params() flow.Params { return flow.Params{"vendor": t.vendor, "amount": t.amount()} }
