package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/flow"
)

const problemType = "application/problem+json"

// refusal is an RFC 9457 problem with Rote's code.
type refusal struct {
	Status    int            `json:"status"`
	Title     string         `json:"title"`
	Detail    string         `json:"detail"`
	Code      flow.Code      `json:"code"`
	Retryable bool           `json:"retryable"`
	Problems  []flow.Problem `json:"problems,omitempty" doc:"The faults of a flow file or a batch's file"`
}

func (p *refusal) Error() string             { return p.Detail }
func (p *refusal) GetStatus() int            { return p.Status }
func (p *refusal) ContentType(string) string { return problemType }

func problemOf(e *flow.Error) *refusal {
	status := e.Code.HTTPStatus()
	return &refusal{Status: status, Title: http.StatusText(status), Detail: e.Message, Code: e.Code, Retryable: e.Retryable, Problems: e.Problems}
}

// newProblem words what huma refuses by itself. It leaves out the values at
// fault, which huma would repeat, since one may be a secret.
func newProblem(status int, message string, errs ...error) *refusal {
	p := &refusal{Status: status, Title: http.StatusText(status), Code: flow.CodeInvalidRequest}
	if status == http.StatusRequestEntityTooLarge {
		p.Code = flow.CodeTooLarge
	} else if status >= http.StatusInternalServerError {
		p.Code = flow.CodeInternal
	}
	var details []string
	for _, err := range errs {
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			details = append(details, detail.Location+": "+detail.Message)
			if strings.HasPrefix(detail.Location, "body.params") {
				p.Code = flow.CodeInvalidParams
			}
		}
	}
	if p.Detail = message; len(details) > 0 {
		p.Detail = strings.Join(details, "; ")
	}
	return p
}

func init() {
	huma.NewError = func(status int, message string, errs ...error) huma.StatusError {
		return newProblem(status, message, errs...)
	}
}
