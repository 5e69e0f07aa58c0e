package render

import (
	"fmt"
	"io"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/report"
)

// The escapes of GitHub's workflow commands. With newlines escaped, no text can start a command.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub's limits for one step.
const (
	keptAnnotations = 10 // of each level
	annotationSize  = 4000
)

type annotation struct {
	level, title string
	at           report.Place
	message      string
}

func writeGitHub(w io.Writer, r *report.Report, o Options) error {
	// The last notice is kept free, to say that there is more.
	room := map[string]int{"error": keptAnnotations, "warning": keptAnnotations, "notice": keptAnnotations - 1}
	var out strings.Builder
	all, more := annotations(r, o)
	for _, a := range all {
		if room[a.level] == 0 {
			more++
			continue
		}
		room[a.level]--
		a.at.File = fromCheckout(a.at.File, r.Run.Root, o.Checkout)
		out.WriteString(a.command())
	}
	if more > 0 {
		rest := fmt.Sprintf("%d more, past GitHub's ten annotations: see the step summary, or run fixloop show", more)
		out.WriteString(annotation{level: "notice", title: "fixloop", message: rest}.command())
	}
	_, err := io.WriteString(w, out.String()+headline(r, false)+"\n")
	return err
}

// annotations lists the most important of each level first, and counts those that it leaves out.
func annotations(r *report.Report, o Options) (_ []annotation, more int) {
	var urgent []annotation
	if cause := errorOf(r); cause != "" {
		urgent = append(urgent, annotation{level: "error", title: "fixloop", message: cause + "\n" + r.Output})
	}
	for _, w := range weakenedOf(r) {
		urgent = append(urgent, annotation{"warning", "weakened: " + w.Test, w.Place, w.Why + "\n" + w.Diff})
	}
	for _, note := range notesOf(r) {
		urgent = append(urgent, annotation{level: "notice", title: "fixloop", message: note})
	}
	// Another failure of one cause, or one that the base has too, is no news.
	var known []annotation
	for _, p := range partsOf(r, o) {
		more += p.more
		first := firstOfEachCause(p.failures)
		for _, t := range p.tests {
			if p.failures != nil && !first[t.ID] || t.Finding == report.Preexisting {
				known = append(known, t.annotation())
			} else {
				urgent = append(urgent, t.annotation())
			}
		}
	}
	for _, f := range r.Flaky {
		urgent = append(urgent, annotation{"warning", "flaky: " + f.Title(), f.Place, details(&f)})
	}
	for _, h := range r.Healed {
		urgent = append(urgent, annotation{"warning", "healed at run time", h.Place, h.Step + "\n" + h.Snippet})
	}
	return append(urgent, known...), more
}

func (t judged) annotation() annotation {
	place, evidence := t.Place, t.Diff
	if t.failure != nil {
		place, evidence = t.failure.Place, details(t.failure)
	}
	title := strings.TrimPrefix(string(t.Finding)+": "+t.title(), ": ")
	return annotation{annotationLevel(t), title, place, t.Why + "\n" + evidence}
}

func (a annotation) command() string {
	line := "::" + a.level + " "
	if a.at.File != "" {
		line += "file=" + escapeProperty.Replace(a.at.File) + ","
	}
	if a.at.Line > 0 {
		line += fmt.Sprintf("line=%d,", a.at.Line)
	}
	// GitHub would cut the end, which has the rerun command.
	message := clip.Ends(visible(strings.Trim(a.message, "\n")), annotationSize)
	return line + "title=" + escapeProperty.Replace(visible(a.title)) + "::" + escapeData.Replace(message) + "\n"
}

func annotationLevel(t judged) string {
	switch {
	case t.Blocks:
		return "error"
	case t.Finding == report.Fixed || t.Finding == report.Proves || t.Finding == report.Unproved:
		return "notice"
	}
	return "warning"
}
