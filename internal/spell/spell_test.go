package spell

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"gamma", "tau", "y", "log.sigma", "theta"}
	for name, want := range map[string]string{
		"gama": "gamma", "taau": "tau", "Y": "y", "log_sigma": "log.sigma", "tehta": "theta",
		"x": "", "weibull": "", "gamma": "",
	} {
		if got := Nearest(name, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}
