package app

import (
	"context"
	"fmt"

	"github.com/rote/rote/internal/demo"
)

// startDemoPortal comes before the workers, so that it outlives their last runs.
func (a *app) startDemoPortal(ctx context.Context) error {
	if !a.cfg.Demo {
		return nil
	}
	listener, err := a.listenOn(ctx, a.cfg.DemoListen, "ROTE_DEMO_LISTEN")
	if err != nil {
		return err
	}
	a.portalURL = localURL(listener)
	a.serveOn(ctx, listener, demo.NewPortal())
	return nil
}

func (a *app) seedDemo(ctx context.Context) error {
	if !a.cfg.Demo {
		return nil
	}
	a.log.InfoContext(ctx, "learning the sample flows", "portal", a.portalURL)
	if err := demo.Seed(ctx, a.svc, a.portalURL); err != nil {
		return fmt.Errorf("set up the demo: %w", err)
	}
	_, err := fmt.Fprintf(a.out, "\nThe sample portal is at %s (sign in as %s, with the password %s).\nIts three flows are learned. Review and approve them in Rote.\n"+
		"To see a repair, then press \"Redesign it\" in the portal's footer, run a flow, and approve the repair that the failed run proposes.\n",
		a.portalURL, demo.User, demo.Password)
	return err
}
