package engine

import (
	"fmt"
	"slices"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// withoutTyping leaves out the text that a step types, which may be a password until its field is known.
func withoutTyping(step recipe.Step) recipe.Step {
	if step.Verb == recipe.Type && !step.Value.Confidential() {
		step.Value = "…"
	}
	return step
}

// hidePassword makes a secret of the text that a step types, if its field takes a password. Some become such a field only
// as they get the focus, so the name counts too. Others then give way to one, by when the step has been published with its text.
func (b *Browser) hidePassword(step *recipe.Step, field observe.Control) error {
	plain := step.Value
	named := field.Type != "" && namesAPassword.MatchString(field.Name()) && len(plain.Refs()) == 0
	if !field.Password && !named || plain.Confidential() {
		return nil
	}
	if slices.ContainsFunc(plain.Refs(), func(ref string) bool { _, isParam := b.p.recipe.Param(ref); return isParam }) {
		return flow.Errorf(flow.CodeInvalidRequest, "a password cannot be a parameter, which every run shows. Type it as a text, and it is kept as a secret.")
	}
	step.Value = b.keepPassword(plain.Expand(b.p.values))
	hide := func(copied *recipe.Step) {
		if copied.Value == plain && copied.Target == step.Target { // only its copies share the pointer
			copied.Value = step.Value
		}
	}
	b.change(func() {
		for i := range b.takingSteps {
			hide(&b.takingSteps[i])
		}
		for i := range b.steps {
			hide(&b.steps[i].step)
		}
	})
	return nil
}

// keepPassword makes a secret of what is typed into a password field, and returns the reference to it.
func (b *Browser) keepPassword(value string) recipe.Text {
	p, name := b.p, "password"
	for n := 2; p.in.Secrets[name].Value != "" && p.in.Secrets[name].Value != value; n++ {
		name = fmt.Sprint("password_", n)
	}
	if p.in.Secrets == nil {
		p.in.Secrets = map[string]Secret{}
	}
	secret := Secret{Value: value, Origins: []string{recipe.OriginOf(p.activity.URL)}}
	if slices.Contains(b.request.Secrets, name) {
		return recipe.Ref(recipe.SecretPrefix + name)
	}
	p.in.Secrets[name], p.secrets[name], p.values[recipe.SecretPrefix+name] = secret, value, value
	p.redactor.Add(value)
	b.change(func() { b.typedSecrets = append(b.typedSecrets, typedSecret{name, secret}) })
	return recipe.Ref(recipe.SecretPrefix + name)
}
