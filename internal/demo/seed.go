package demo

import (
	"bytes"
	"context"
	"embed"
	"errors"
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

// FlowFile returns one of the flow files, such as "enter.yaml", for the portal at portalURL.
func FlowFile(name, portalURL string) ([]byte, error) {
	data, err := flowFiles.ReadFile("flows/" + name)
	return bytes.ReplaceAll(data, []byte(defaultURL), []byte(portalURL)), err
}

// Seed gives a server the portal's secrets and flows, and learns them. It
// approves nothing, and keeps a flow that is already there for this portal.
func Seed(ctx context.Context, svc *service.Service, portalURL string) error {
	for name, value := range map[string]string{"portal_user": User, "portal_password": Password} {
		if _, err := svc.PutSecret(ctx, actor, name, value, []string{portalURL}, nil); err != nil {
			return err
		}
	}
	files, err := flowFiles.ReadDir("flows")
	var runs []string
	for _, file := range files {
		id, startErr := startLearning(ctx, svc, file.Name(), portalURL)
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
func startLearning(ctx context.Context, svc *service.Service, name, portalURL string) (string, error) {
	data, err := FlowFile(name, portalURL)
	if err != nil {
		return "", err
	}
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
