package policy

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/engine/internal/shape"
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
	inURL := notGraphQL
	for _, source := range r.URL.Query()["query"] {
		inURL = max(inURL, operationOf(source))
	}
	if method == http.MethodGet || inURL == mutation {
		return inURL
	}
	body := bytes.TrimSpace(r.Body)
	if method != http.MethodPost || len(body) == 0 {
		return notGraphQL
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/graphql") && !json.Valid(body) {
		return operationOf(string(body))
	}
	if body[0] == '{' {
		body = []byte("[" + string(body) + "]")
	}
	var batch []map[string]json.RawMessage
	if json.Unmarshal(body, &batch) != nil || len(batch) == 0 {
		return notGraphQL
	}
	found := query
	for _, item := range batch {
		var source string
		_ = json.Unmarshal(item["query"], &source) // what is not a text is not GraphQL
		op := operationOf(source)
		if op == mutation {
			return op
		}
		for _, key := range []string{"query", "operationName", "variables", "extensions"} {
			delete(item, key)
		}
		if op != query || len(item) > 0 {
			found = notGraphQL
		}
	}
	return found
}

func operationOf(source string) operation {
	operations := shape.ParseGraphQL(source)
	switch {
	case len(operations) == 0:
		return notGraphQL
	case slices.ContainsFunc(operations, func(op *ast.OperationDefinition) bool { return op.Operation == ast.Mutation }):
		return mutation
	}
	return query
}
