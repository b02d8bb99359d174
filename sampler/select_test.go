package sampler_test

import (
	"strings"
	"testing"

	"github.com/hastings/hastings/sampler"
)

var selectable = []sampler.Variable{{Name: "sigma"}, {Name: "b", Dims: []int{3}}, {Name: "c.d", Dims: []int{3, 2}}}

func TestSelect(t *testing.T) {
	for patterns, want := range map[string]string{
		"sigma":                 "sigma",
		"b[3]|b|sigma|b[]":      "b[3] b[1] b[2] sigma",
		"c.d[ 2 : 3 , ]":        "c.d[2,1] c.d[2,2] c.d[3,1] c.d[3,2]",
		"c.d[,2]|c.d[1,1]|b[2]": "c.d[1,2] c.d[2,2] c.d[3,2] c.d[1,1] b[2]",
	} {
		elements, err := sampler.Select("monitors", selectable, strings.Split(patterns, "|"))
		var names []string
		for _, e := range elements {
			names = append(names, selectable[e.Variable].ElementName(e.Offset))
		}
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("%s: got %s, %v", patterns, got, err)
		}
	}
}

func TestSelectExplainsItsRefusals(t *testing.T) {
	for pattern, word := range map[string]string{
		"simga": "did you mean sigma", "b[4]": "outside 1:3", "b[0]": "outside 1:3", "b[3:2]": "empty",
		"b[i]": "whole number", "b[1": "end with ]", "c.d[1]": "takes 2", "sigma[2]": "takes 0",
	} {
		_, err := sampler.Select("monitors", selectable, []string{pattern})
		wantRefusal(t, err, "monitors", word)
	}
}
