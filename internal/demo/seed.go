package demo

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/service"
)

//go:embed flows/*.yaml
var flowFiles embed.FS

const defaultURL = "http://127.0.0.1:8081"

var actor = access.Actor{Name: "demo", Role: access.Admin}

// Seed gives a server the portal's secrets and flows, and learns them. It
// approves nothing, and keeps a flow that is already there for this portal.
func Seed(ctx context.Context, svc *service.Service, portalURL string) error {
	for name, value := range map[string]string{"portal_user": User, "portal_password": Password} {
		if _, err := svc.PutSecret(ctx, actor, name, value, []string{portalURL}, nil); err != nil {
			return err
		}
	}
	paths, err := fs.Glob(flowFiles, "flows/*")
	var runs []string
	for _, path := range paths {
		id, startErr := startLearning(ctx, svc, path, portalURL)
		if err = errors.Join(err, startErr); id != "" {
			runs = append(runs, id)
		}
	}
	for _, id := range runs {
		run, waitErr := svc.Wait(ctx, id, 2*time.Minute)
		if err = errors.Join(err, waitErr); run.Error != nil {
			err = errors.Join(err, run.Error)
		}
	}
	return err
}

// startLearning returns the id of the learn run, or "" if the flow needs none.
func startLearning(ctx context.Context, svc *service.Service, path, portalURL string) (string, error) {
	data, err := flowFiles.ReadFile(path)
	if err != nil {
		return "", err
	}
	data = bytes.ReplaceAll(data, []byte(defaultURL), []byte(portalURL))
	f, err := flow.Parse(data)
	if err != nil {
		return "", err
	}
	if saved, err := svc.Flow(ctx, f.Name()); err == nil {
		versions, err := svc.Versions(ctx, f.Name())
		if err != nil || saved.Health == flow.HealthArchived || len(versions) > 0 && strings.Contains(saved.Source, portalURL) {
			return "", err
		}
	}
	if _, err := svc.SaveFlow(ctx, actor, "", data); err != nil {
		return "", err
	}
	run, err := svc.Admit(ctx, service.Request{RunRequest: flow.RunRequest{Kind: flow.KindLearn}, Flow: f.Name(), Actor: actor})
	return run.ID, err
}
