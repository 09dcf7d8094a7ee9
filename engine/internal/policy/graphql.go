package policy

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rote/rote/engine/internal/gate"
)

type operation int

const (
	notGraphQL operation = iota
	query
	mutation
)

// graphQL tells a request that only holds GraphQL queries from one that holds
// a mutation. A body with any key that GraphQL does not define is neither: it
// could be a write that happens to carry a field called "query".
func graphQL(method string, r *gate.Request) operation {
	if method == http.MethodGet {
		return operationOf(r.URL.Query().Get("query"))
	}
	body := bytes.TrimSpace(r.Body)
	if method != http.MethodPost || len(body) == 0 {
		return notGraphQL
	}
	if body[0] == '{' {
		body = []byte("[" + string(body) + "]")
	}
	var batch []struct {
		Query         string
		OperationName json.RawMessage
		Variables     json.RawMessage
		Extensions    json.RawMessage
	}
	dec := json.NewDecoder(bytes.NewReader(body))
	dec.DisallowUnknownFields()
	if dec.Decode(&batch) != nil || len(batch) == 0 {
		return notGraphQL
	}
	for _, item := range batch {
		if op := operationOf(item.Query); op != query {
			return op
		}
	}
	return query
}

func operationOf(source string) operation {
	if !strings.Contains(source, "{") {
		return notGraphQL
	}
	doc, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: source}, 100_000)
	if err != nil || len(doc.Operations) == 0 {
		return notGraphQL
	}
	for _, op := range doc.Operations {
		if op.Operation == ast.Mutation {
			return mutation
		}
	}
	return query
}
