package main

import (
	"flag"
	"fmt"
	"math"
	"time"

	"github.com/rote/rote/internal/demo"
)

// assumptions turn the measurements into money. None of them is measured.
type assumptions struct {
	minute, computeHour, serverMonth           float64
	mendMinutes, rewordMinutes, approveMinutes float64
	redesigns, volume                          float64
}

type assumption struct {
	flag, meaning string
	preset        float64
	value         *float64
}

func (a *assumptions) list() []assumption {
	return []assumption{
		{"person-minute", "dollars for a minute of a person's time", 1, &a.minute},
		{"mend-minutes", "minutes to notice, mend, test and deploy a broken script", 60, &a.mendMinutes},
		{"reword-minutes", "minutes to reword a flow file that no longer works", 20, &a.rewordMinutes},
		{"approve-minutes", "minutes to review and approve a version", 3, &a.approveMinutes},
		{"compute-hour", "dollars for an hour of one running task", 0.05, &a.computeHour},
		{"server-month", "dollars a month for a server that keeps approvals, which the script does without", 15, &a.serverMonth},
		{"redesigns", "redesigns a month, each as likely to be any of the changed levels", 0.5, &a.redesigns},
		{"volume", "invoices a month", 1000, &a.volume},
	}
}

func (a *assumptions) declare(flags *flag.FlagSet) {
	for _, one := range a.list() {
		flags.Float64Var(one.value, one.flag, one.preset, "assumed: "+one.meaning)
	}
}

func (a *assumptions) check() error {
	for _, one := range a.list() {
		if v := *one.value; v < 0 || math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("-%s must be a number from 0 up", one.flag)
		}
	}
	return nil
}

// cost is an arm's dollars a month, as a line over the number of invoices.
type cost struct {
	arm            string
	fixed, perTask float64
}

func (c cost) at(volume float64) float64 { return c.fixed + c.perTask*volume }

// price takes one arm's scores. It returns false if no task was right, since the arm then has no price for one.
func (a *assumptions) price(scores []score) (cost, bool) {
	c := cost{arm: scores[0].arm}
	var took time.Duration
	var done, changed, minutes float64
	for _, s := range scores {
		for _, t := range s.times() {
			took, done = took+t, done+1
		}
		if s.level != demo.Unchanged {
			changed, minutes = changed+1, minutes+a.minutesAfter(s)
		}
	}
	if done == 0 {
		return c, false
	}
	c.perTask = took.Hours() / done * a.computeHour
	if changed > 0 {
		c.fixed = a.redesigns * minutes / changed * a.minute
	}
	if c.arm != scriptArm {
		c.fixed += a.serverMonth
	}
	if c.arm == plannerArm {
		c.perTask += a.approveMinutes * a.minute
	}
	return c, true
}

// minutesAfter is the work that one redesign gives a person. The planner's approvals belong to its tasks.
func (a *assumptions) minutesAfter(s score) (minutes float64) {
	if s.arm == roteArm {
		minutes = float64(s.approvals()) * a.approveMinutes
	}
	switch {
	case s.perfect():
		return minutes
	case s.arm == scriptArm:
		return a.mendMinutes
	}
	return minutes + a.rewordMinutes
}

// breakEven returns the arm that is cheaper at a low volume, and the volume from which it is not: +Inf if it stays so.
func breakEven(a, b cost) (cheaper, dearer cost, volume float64) {
	if b.fixed < a.fixed || b.fixed == a.fixed && b.perTask < a.perTask {
		a, b = b, a
	}
	if a.perTask <= b.perTask {
		return a, b, math.Inf(1)
	}
	return a, b, (b.fixed - a.fixed) / (a.perTask - b.perTask)
}
