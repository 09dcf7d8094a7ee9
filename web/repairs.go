package web

import (
	"fmt"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/rote/rote/flow"
)

func rerunsURL(name, digest string) string { return versionURL(name, digest) + "/reruns" }

// approve goes on to the runs that failed from drift, if there are any.
func (s *server) approve(w http.ResponseWriter, r *http.Request) error {
	f, err := s.svc.Approve(r.Context(), actorOf(r), chi.URLParam(r, "name"), chi.URLParam(r, "digest"))
	if err != nil {
		return err
	}
	// The approval stands, so an error here must not read as its failure.
	if drifted, _ := s.svc.Drifted(r.Context(), f.Name, chi.URLParam(r, "digest")); len(drifted) > 0 {
		return redirect(w, r, rerunsURL(f.Name, chi.URLParam(r, "digest")))
	}
	return redirect(w, r, flowURL(f.Name))
}

func (s *server) reject(w http.ResponseWriter, r *http.Request) error {
	f, err := s.svc.Reject(r.Context(), actorOf(r), chi.URLParam(r, "name"), chi.URLParam(r, "digest"), r.PostFormValue("reason"))
	return redirectUnless(err, w, r, flowURL(f.Name))
}

// rerunsView is the offer to run drifted runs again.
type rerunsView struct {
	Flow, Digest string
	Drifted      []flow.Drifted
	// Refusal says why some that were just asked for did not start.
	Refusal *flow.Error
}

func (s *server) rerunsPage(w http.ResponseWriter, r *http.Request) error {
	return s.showReruns(w, r, nil)
}

func (s *server) showReruns(w http.ResponseWriter, r *http.Request, refusal error) error {
	v := rerunsView{Flow: chi.URLParam(r, "name"), Digest: chi.URLParam(r, "digest"), Refusal: s.public(r, refusal)}
	f, err := s.svc.Flow(r.Context(), v.Flow)
	if err != nil {
		return err
	}
	if deref(f.Version) != v.Digest {
		return flow.Errorf(flow.CodeNotApproved, "this is not the approved version of %q, so nothing runs again with it.", f.Name)
	}
	if v.Drifted, err = s.svc.Drifted(r.Context(), v.Flow, v.Digest); err != nil {
		return err
	}
	return render(w, r, v.Refusal, rerunsPage(v))
}

func (s *server) rerun(w http.ResponseWriter, r *http.Request) error {
	name := chi.URLParam(r, "name")
	if !r.PostForm.Has("run") {
		return s.showReruns(w, r, flow.Errorf(flow.CodeInvalidRequest, "tick the runs that you want run again."))
	}
	reruns, err := s.svc.Rerun(r.Context(), actorOf(r), name, chi.URLParam(r, "digest"), r.PostForm["run"])
	if refused := where(reruns, func(r flow.Rerun) bool { return r.Error != nil }); len(refused) > 0 {
		err = flow.Errorf(refused[0].Error.Code, "%d of %s did not start: %s", len(refused), count(len(reruns), "run"), refused[0].Error.Message)
	}
	if err != nil {
		return s.showReruns(w, r, err)
	}
	return redirect(w, r, flowURL(name))
}

var mendTitles = map[flow.MendKind]string{
	flow.MendControl: "Finds a control anew", flow.MendReveal: "Opens what hides a control", flow.MendPass: "Passes a new notice or page",
	flow.MendReplan: "Planned anew by a model", flow.MendOrder: "Moves a step", flow.MendAnchor: "Looks for other words", flow.MendWrite: "Changes a write", flow.MendRule: "Lets a request pass as a read",
}

func mendTitle(m flow.Mend) string {
	if title, ok := mendTitles[m.Kind]; ok {
		return title
	}
	return sentence(string(m.Kind))
}

func mendPlace(m flow.Mend) string {
	if m.Step == 0 && m.Phase != flow.PhaseExtract && m.Phase != flow.PhaseLogin {
		return ""
	}
	place := stepNumber(flow.Event{Phase: m.Phase, Step: m.Step})
	if m.Phase == flow.PhaseSteps && m.Was > 0 && m.Was != m.Step {
		place += fmt.Sprintf(" (was %d)", m.Was)
	}
	return place
}

// repairLook names a repair's state among the looks, where "waiting" and "rejected" are those of runs and writes.
func repairLook(state flow.RepairState) string { return "repair_" + string(state) }

// queued is an entry of the fleet's review queue.
type queued struct {
	flow.Summary
	Digest string
	// Repair is empty for a version that was learned.
	Repair flow.RepairState
}

func reviewQueue(flows []flow.Summary) (queue []queued) {
	for _, f := range where(flows, func(f flow.Summary) bool { return f.Health != flow.HealthArchived }) {
		for _, q := range []queued{{f, deref(f.RepairWaiting), flow.RepairWaiting}, {f, deref(f.RepairInUse), flow.RepairInUse}, {f, deref(f.Pending), ""}} {
			if q.Digest != "" {
				queue = append(queue, q)
			}
		}
	}
	return queue
}
