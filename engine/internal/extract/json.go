package extract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Decode reads a response as JSON, with its numbers' own digits.
func Decode(body []byte) (doc any, err error) {
	for _, guard := range []string{"\ufeff", ")]}',", ")]}'", "while(1);", "for (;;);"} {
		body = bytes.TrimPrefix(body, []byte(guard))
	}
	dec := json.NewDecoder(bytes.NewReader(body))
	dec.UseNumber()
	if dec.Decode(&doc) != nil || !errors.Is(dec.Decode(new(any)), io.EOF) {
		return nil, flow.Errorf(flow.CodeDrift, "the answer is not JSON.")
	}
	return doc, nil
}

var pathPart = regexp.MustCompile(`"([^"]*)"|\[(\d+)\]|\[([^=\]]+)=([^\]]*)\]|([^.\[\]"]+)`)

// at returns the value at a path, and the object that holds it.
func (r Reader) at(doc any, path recipe.Text) (value, holder any, err error) {
	expand := func(s string) string { return recipe.Text(s).Expand(r.Values) } // after parsing, so that a value is never a path
	for _, m := range pathPart.FindAllStringSubmatch(string(path), -1) {
		object, isObject := doc.(map[string]any)
		items, isList := doc.([]any)
		n, _ := strconv.Atoi(m[2])
		name, found := expand(m[1]+m[5]), false
		switch holder = doc; {
		case doc == nil:
			return nil, holder, nil // what is null has only nulls in it
		case m[2] != "" && n < len(items):
			doc, found = items[n], true
		case m[3] != "" && isList:
			key := expand(strings.Trim(m[4], `"`))
			items = slices.DeleteFunc(slices.Clone(items), func(item any) bool {
				member, _, _ := r.at(item, recipe.Text(m[3]))
				return member == nil || !sameText(fmt.Sprint(member), key)
			})
			if len(items) > 1 {
				return nil, nil, flow.Errorf(flow.CodeAmbiguous, "%d items have %s as their %s.", len(items), recipe.Quote(key), m[3])
			} else if found = len(items) == 1; found {
				doc = items[0]
			}
		case m[2]+m[3] == "" && isObject:
			if doc, found = object[name]; !found {
				return nil, holder, missing("the answer has no %s. Nearest there: %s.", recipe.Quote(name), recipe.QuoteAll(words.Nearest(name, slices.Sorted(maps.Keys(object)), 5)))
			}
		}
		if !found {
			return nil, holder, missing("the answer has nothing at %s of %s.", expand(m[0]), recipe.Quote(expand(string(path))))
		}
	}
	return doc, holder, nil
}

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	exponential = regexp.MustCompile(`^-?\d+(?:\.(\d+))?[eE]([-+]?\d{1,3})$`)
)

// spelledOut writes a number without an exponent.
func spelledOut(number string) string {
	m := exponential.FindStringSubmatch(number)
	if m == nil {
		return number
	}
	exponent, _ := strconv.Atoi(m[2])
	n, _ := new(big.Rat).SetString(number)
	return n.FloatString(max(0, len(m[1])-exponent))
}

// FromJSON finds an extractor's value or rows in a document. Fields are those of the rows.
func (r Reader) FromJSON(e *recipe.Extractor, fields []recipe.Extractor, doc any) (c Cell, err error) {
	value, _, err := r.at(doc, e.Path)
	if IsMissing(err) && e.Optional {
		return Cell{Absent: true}, nil
	} else if err != nil {
		return c, err
	}
	items, isList := value.([]any)
	if e.List != nil && !isList && (value != nil || e.Response != nil && !e.Optional) {
		return c, flow.Errorf(flow.CodeDrift, "what the answer has at %s is not a list.", recipe.Quote(cmp.Or(string(e.Path), ".")))
	} else if e.List != nil {
		c.Rows, err = r.itemRows(fields, items)
		return c, err
	}
	switch v := value.(type) {
	case nil:
		if e.Response != nil && !e.Optional {
			return c, flow.Errorf(flow.CodeContractViolated, "the value is null. If it may be, add `optional: true`.")
		}
		return Cell{Absent: true}, nil
	case json.Number:
		c = Cell{Text: spelledOut(string(v)), Number: spelledOut(string(v))}
	case string:
		if c.Text = v; plainNumber.MatchString(v) {
			c.Number = v
		}
	case bool:
		c.Text = strconv.FormatBool(v)
	default:
		return c, flow.Errorf(flow.CodeDrift, "what the answer has at %s is not one value. Go on with the path, or give a list its `fields:`.", recipe.Quote(cmp.Or(string(e.Path), ".")))
	}
	if e.Text != "" {
		return r.only(e, r.within(e, c.Text))
	}
	return c, nil
}

func (r Reader) itemRows(fields []recipe.Extractor, items []any) ([]Row, error) {
	rows := make([]Row, len(items))
	for i, item := range items {
		whole := fnv.New64a()
		_ = json.NewEncoder(whole).Encode(item) // it came from JSON
		rows[i] = Row{Whole: whole.Sum64()}
		for j := range fields {
			c, err := r.FromJSON(&fields[j], fields[j].Fields, item)
			if err != nil {
				return nil, inRow(i, recipe.Quote(fields[j].Name), err)
			}
			rows[i].Cells = append(rows[i].Cells, c)
		}
	}
	return rows, nil
}

var (
	countsAll = regexp.MustCompile(`(?i)^(recordsFiltered|total_?(count|elements|items|results|entries|records|rows|hits|size)|@odata\.count)$`)
	pages     = regexp.MustCompile(`(?i)^((current_?)?page|offset|skip|limit|per_?page|page_?size|next|previous)$`)
	continues = regexp.MustCompile(`(?i)^(@odata\.)?(next_?(page)?_?(token|cursor|url|link)?|has_?(more|next(_?page)?)|continuation_?token)$`)
)

// Continuation returns the name of a member by which an answer says that its list goes on beyond n rows, or "".
func (r Reader) Continuation(e *recipe.Extractor, doc any, n int) string {
	_, holder, _ := r.at(doc, e.Path)
	for _, around := range []any{holder, doc} {
		object, _ := around.(map[string]any)
		groups := []any{object, object["meta"], object["links"], object["paging"], object["pagination"], object["pageInfo"]}
		for _, group := range groups {
			members, _ := group.(map[string]any)
			names := slices.Sorted(maps.Keys(members))
			for _, name := range names {
				// A bare "total" may be a sum of money.
				counts := countsAll.MatchString(name) || (name == "total" || name == "count") && slices.ContainsFunc(names, pages.MatchString)
				number, _ := members[name].(json.Number)
				if total, _ := number.Int64(); counts && total > int64(n) || name == "last" && members[name] == false {
					return name
				}
				if continues.MatchString(name) && !slices.Contains([]string{"<nil>", "", "false", "0"}, fmt.Sprint(members[name])) {
					return name
				}
			}
		}
	}
	return ""
}
