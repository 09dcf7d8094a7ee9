package shape

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Response is data that the site sent to the run.
type Response struct {
	Method string
	URL    *url.URL
	// ToWrite is true for the answer to a write.
	ToWrite bool
	Size    int

	document func() doc
}

// NewResponse keeps a response, and takes it apart when it is first needed.
func NewResponse(method string, u *url.URL, toWrite bool, body []byte) *Response {
	return &Response{Method: method, URL: u, ToWrite: toWrite, Size: len(body), document: sync.OnceValue(func() doc {
		encoding, fields := document(body)
		if encoding == "" && len(body) <= 1024 {
			fields = []Value{value("body", strings.Trim(string(body), "\" \r\n"))}
		}
		return newDoc(fields)
	})}
}

// doc is a document's fields, in order and by name.
type doc struct {
	fields []Value
	byName map[string]Value
	// lengths are those of its lists.
	lengths map[string]int
}

var index = regexp.MustCompile(`\[(\d+)\]`)

func newDoc(fields []Value) doc {
	d := doc{fields: fields, byName: make(map[string]Value, len(fields)), lengths: map[string]int{}}
	for _, v := range fields {
		d.byName[v.Name] = v
		if v.Kind == "empty" {
			d.lengths[v.Name] = 0
		}
		for _, at := range index.FindAllStringSubmatchIndex(v.Name, -1) {
			n, _ := strconv.Atoi(v.Name[at[2]:at[3]])
			d.lengths[v.Name[:at[0]]] = max(d.lengths[v.Name[:at[0]]], min(n, maxFields)+1)
		}
	}
	return d
}

// selector picks a list's item where its index differs from run to run: items[+0]
// is the first that a write adds, and items[number="{{n}}"] the one with that key.
var selector = regexp.MustCompile(`\[(?:\+(\d+)|([\w$@:.-]+)=("(?:[^"\\]|\\.)*"))\]`)

// resolve replaces the selectors in a name with indices. One that picks no item, or several, stays.
func (d doc) resolve(name string, values recipe.Values) string {
	for {
		at := selector.FindStringSubmatchIndex(name)
		if at == nil {
			return name
		}
		list, picked := name[:at[0]], -1
		if at[2] >= 0 {
			n, _ := strconv.Atoi(name[at[2]:at[3]])
			picked = d.lengths[list] + n
		} else if key, err := strconv.Unquote(name[at[6]:at[7]]); err == nil {
			picked = d.itemWith(list, name[at[4]:at[5]], recipe.Text(key).Expand(values))
		}
		if picked < 0 {
			return name
		}
		name = item(list, picked) + name[at[1]:]
	}
}

// itemWith returns the index of the one item whose member is the key, or -1.
func (d doc) itemWith(list, member, key string) int {
	found := -1
	for i := range d.lengths[list] {
		if v, ok := d.byName[item(list, i)+"."+member]; ok && words.Fold(v.Text) == words.Fold(key) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// general is the reverse of resolve: it names the items in a name by one of the keys, where it can.
func (d doc) general(name string, keys []recipe.Text, values recipe.Values) string {
	for _, at := range slices.Backward(index.FindAllStringSubmatchIndex(name, -1)) {
		list, prefix := name[:at[0]], name[:at[1]]+"."
		n, _ := strconv.Atoi(name[at[2]:at[3]])
		if length, ok := d.lengths[list]; ok && n >= length {
			name = list + "[+" + strconv.Itoa(n-length) + "]" + name[at[1]:]
			continue
		}
		for _, v := range d.fields {
			member, inItem := strings.CutPrefix(v.Name, prefix)
			if !inItem || v.Text == "" || strings.ContainsAny(member, `["#(`) {
				continue
			}
			i := slices.IndexFunc(keys, func(key recipe.Text) bool { return words.Fold(key.Expand(values)) == words.Fold(v.Text) })
			if i >= 0 && d.itemWith(list, member, v.Text) == n {
				name = list + "[" + member + "=" + strconv.Quote(string(keys[i])) + "]" + name[at[1]:]
				break
			}
		}
	}
	return name
}

// read returns what was answered to from at a place: in the latest read that has it, or to any write.
func (facts Facts) read(from recipe.Rule, place string) []Value {
	var found []Value
	for _, r := range slices.Backward(facts.Responses) {
		if !from.Matches(r.Method, r.URL) {
			continue
		}
		d := r.document()
		if v, ok := d.byName[d.resolve(place, facts.Values)]; ok {
			if found = append(found, v); !r.ToWrite {
				break
			}
		}
	}
	return found
}
