package shape

import (
	"encoding/base64"
	"fmt"
	"html"
	"maps"
	"mime"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Facts are what one run knew when it sent a write.
type Facts struct {
	// Values are the parameters and secrets, and Files the parameters that are files.
	Values recipe.Values
	Files  map[string]File
	// Derived gives the source of each value that is not a parameter.
	Derived map[string]recipe.Source
	// Entries are the values that steps typed or chose, and Records the records that they found, by step.
	Entries map[int]Entry
	Records map[int]Record
	// Page is what the page held in fields, meta tags and addresses, by name.
	Page map[string][]string
	// Hidden names the fields among those that a person does not see, and Choices those that send any number of values.
	Hidden, Choices []string
	// Responses are the data that the site has sent, oldest first.
	Responses []*Response
	Pins      []recipe.Pin
	// Start and Now are in the flow's zone.
	Start, Now time.Time
}

// File is a file that the run was given.
type File struct {
	Name, SHA256 string
	Content      []byte
}

// MediaType is the type that the file is offered to a page as.
func (f File) MediaType() string {
	media, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(f.Name)), ";")
	if known, ok := mediaTypes[strings.ToLower(path.Ext(f.Name))]; ok {
		return known
	} else if media == "" {
		return "application/octet-stream"
	}
	return media
}

// mediaTypes are those that Go knows only where the system lists them.
var mediaTypes = map[string]string{
	".csv": "text/csv", ".txt": "text/plain", ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}

// Entry is what one step put into a control.
type Entry struct {
	// Field is the control's name attribute, and Text the step's value as written.
	Field string
	Text  recipe.Text
	// Option is the value of the option that a select step chose, and Options those of a step that may choose several.
	Option  *string
	Options []string
	// Filled are the page's own fields that a custom list changed when its option was chosen.
	Filled []string
}

// Record is a row that a step found by its key, or a control that a parameter named.
type Record struct {
	Key recipe.Text
	// Values are what it holds, by place. Common are the values that its neighbour holds at the same place.
	Values, Common map[string][]string
	// Checked is true if the step checked it, and Looped if that step is in a loop.
	Checked, Looped bool
}

// holds reports whether v is what the field's source gives in this run.
func holds(f recipe.Field, v Value, facts Facts) bool {
	if f.Source == recipe.File {
		return isFile(f.Format, facts.Files[strings.Join(f.Value.Refs(), "")], v)
	}
	among := func(texts []string) bool {
		return slices.ContainsFunc(texts, func(s string) bool { return value("", s).Text == v.Text })
	}
	switch {
	case f.Format == recipe.AsList && (f.Source == recipe.Parameter || f.Source == recipe.Option):
		return f.Kind == v.Kind && facts.areItems(f, commaSeparated(v.Text))
	case f.Source == recipe.Read:
		// What one record has as a text, the next may have as null.
		return slices.ContainsFunc(facts.read(f.From, f.Place), func(w Value) bool { return w.Text == v.Text && (v.Kind == f.Kind || v.Kind == w.Kind) })
	case f.Source == recipe.Parameter && v.Kind == "null":
		return f.Value.Expand(facts.Values) == "" // as many pages send a field that is left empty
	case f.Kind != v.Kind:
		return false
	}
	switch f.Source {
	case recipe.Constant, recipe.Secret:
		return formatted(f.Format, f.Value.Expand(facts.Values), v.Text)
	case recipe.Parameter:
		return isParameter(f, v.Text, facts)
	case recipe.Option:
		option := facts.Entries[f.Step].Option
		return option != nil && *option == v.Text
	case recipe.Clock:
		return onClock(f.Format, v.Text, facts.Start, facts.Now)
	case recipe.Page:
		return among(facts.Page[f.Place])
	case recipe.Record:
		if f.Format == recipe.AsList {
			return facts.listsChecked(f.Place, commaSeparated(v.Text))
		}
		return among(facts.inRecord(f.Step, f.Place))
	case recipe.Opaque:
		return hasForm(f.Format, v.Text)
	}
	return false
}

func isParameter(f recipe.Field, got string, facts Facts) bool {
	want := f.Value.Expand(facts.Values)
	switch {
	case f.Format == recipe.AsTimestamp || f.Format == recipe.AsMillis || f.Format == recipe.AsSeconds:
		return startsDay(f.Format, got, want, facts.Start.Location())
	case formatted(f.Format, want, got) || formatted(f.Format, strings.TrimSpace(want), got):
		return true
	case f.Value == recipe.Ref(f.Value.Refs()[0]):
		// A key finds its record in any letter case, and the page sends the record's own spelling.
		return f.Format == "" && words.Fold(want) == words.Fold(got) &&
			slices.ContainsFunc(slices.Collect(maps.Values(facts.Records)), func(r Record) bool { return r.Key == f.Value })
	}
	// Within a longer text a value may be escaped, which an example with no special characters does not show.
	return slices.ContainsFunc(escapes, func(escape func(string) string) bool {
		return lineEnds(f.Value.ExpandWith(facts.Values, func(value, _ string) string { return escape(value) })) == got
	})
}

var escapes = []func(string) string{
	html.EscapeString, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace,
	strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace,
	url.QueryEscape, strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace,
	func(s string) string { // as encodeURIComponent does
		return strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(url.QueryEscape(s))
	},
}

var fileFormats = []string{"", recipe.AsContent, recipe.AsBase64, recipe.AsDataURL, recipe.AsName, recipe.AsMediaType, recipe.AsSize}

func isFile(format string, file File, v Value) bool {
	if file.Name == "" {
		return false
	}
	switch format {
	case "":
		return v.Kind == "file" && v.Text == file.Name+", SHA-256 "+file.SHA256
	case recipe.AsContent:
		return v.Kind == "file" && strings.HasSuffix(v.Text, file.SHA256) ||
			v.Kind == "binary" && v.Text == fmt.Sprintf("%d bytes, SHA-256 %s", len(file.Content), file.SHA256) ||
			v.Kind == "" && len(file.Content) <= maxText && v.Text == value("", string(file.Content)).Text
	case recipe.AsBase64, recipe.AsDataURL:
		text := base64.StdEncoding.EncodeToString(file.Content)
		if format == recipe.AsDataURL {
			text = "data:" + file.MediaType() + ";base64," + text
		}
		return v == value(v.Name, text)
	case recipe.AsName:
		return v.Text == file.Name
	case recipe.AsMediaType:
		return v.Text == file.MediaType()
	}
	return v.Text == strconv.Itoa(len(file.Content))
}

// inRecord returns what a step's record holds at a place, or with step 0 what any checked row does.
func (facts Facts) inRecord(step int, place string) []string {
	var values []string
	for at, record := range facts.Records {
		if at == step || step == 0 && record.Checked {
			values = append(values, record.Values[place]...)
		}
	}
	return values
}

// listsChecked reports whether ids has one value of each checked row, in any order.
func (facts Facts) listsChecked(place string, ids []string) bool {
	for _, record := range facts.Records {
		i := slices.IndexFunc(ids, func(id string) bool { return slices.Contains(record.Values[place], id) })
		if record.Checked && i < 0 {
			return false
		} else if record.Checked {
			ids = slices.Delete(ids, i, i+1)
		}
	}
	return len(ids) == 0
}
