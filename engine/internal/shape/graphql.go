package shape

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"
)

const maxTokens = 100_000

// ParseGraphQL returns the operations in source, or none if it is not GraphQL.
func ParseGraphQL(source string) ast.OperationList {
	if !strings.Contains(source, "{") {
		return nil
	}
	doc, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: source}, maxTokens)
	if err != nil {
		return nil
	}
	return doc.Operations
}

// splitGraphQL takes the values that are written into a mutation out of its
// text, as fields of their own. Otherwise a text with a parameter in it would be opaque as a whole.
func (m *Message) splitGraphQL() {
	var body []Value
	isMutation := func(op *ast.OperationDefinition) bool { return op.Operation == ast.Mutation }
	for _, v := range m.Body {
		if v.Name != "query" && !strings.HasSuffix(v.Name, "].query") || !slices.ContainsFunc(ParseGraphQL(v.Text), isMutation) {
			body = append(body, v)
			continue
		}
		m.Encoding, body = "graphql", append(body, graphQLFields(v)...)
	}
	m.Body = body
}

func graphQLFields(query Value) []Value {
	fields := []Value{{Name: query.Name}}
	var text []string
	tokens := lexer.New(&ast.Source{Input: query.Text})
	var argument string
	var before [3]lexer.Token
	for depth := 0; ; {
		t, err := tokens.ReadToken()
		if err != nil || t.Kind == lexer.EOF { // it has parsed, so there is no error
			fields[0].Text = strings.Join(text, " ")
			return fields
		}
		word := t.Value
		literal := func(kind string) {
			word, fields = "…", append(fields, Value{query.Name + "(" + argument + ")", lineEnds(t.Value), kind})
		}
		switch t.Kind {
		case lexer.Comment:
			continue
		case lexer.String, lexer.BlockString:
			literal("")
		case lexer.Int, lexer.Float:
			literal("number")
		case lexer.Name:
			// After `$name:` comes a type, and after `alias:` outside brackets a field.
			if depth > 0 && before[0].Kind == lexer.Colon && before[2].Kind != lexer.Dollar {
				literal("word")
			}
		default:
			word = t.Kind.String()
			depth += strings.Count(word, "(") - strings.Count(word, ")")
			if t.Kind == lexer.Colon {
				argument = before[0].Value
			}
		}
		text, before = append(text, word), [3]lexer.Token{t, before[0], before[1]}
	}
}
