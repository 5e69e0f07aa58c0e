package explain

import (
	"cmp"
	"iter"
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/result/collect"
)

// LearnSecrets hides in all later text what any failure holds under a secret's name.
func (x *Explainer) LearnSecrets(failures []collect.Failure, more ...iter.Seq[collect.Failure]) {
	var values []event.Held
	for _, group := range append(more, slices.Values(failures)) {
		for failure := range group {
			values = append(values, heldIn(failure.Problems)...)
		}
	}
	slices.SortFunc(values, func(a, b event.Held) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Text, b.Text))
	})
	x.learn(values)
}

// ForgetSecrets undoes what failures have taught one by one, so that no marker depends on which test ended first.
func (x *Explainer) ForgetSecrets() { x.named = x.redactor.Values() }

// HasLearntSecrets reports whether failures have told of any, which earlier text may then hold.
func (x *Explainer) HasLearntSecrets() bool { return x.named.HasLearnt() }

func (x *Explainer) learn(values []event.Held) {
	for _, held := range values {
		x.named.Learn(held.Name, held.Text)
	}
}

func heldIn(problems []event.Problem) (values []event.Held) {
	for _, problem := range problems {
		values = slices.Concat(values, problem.Values, heldIn(problem.Causes))
	}
	return values
}
