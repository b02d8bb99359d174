package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hastings/hastings/internal/statefile"
	"github.com/hastings/hastings/service"
)

// commandLine, in the environment, makes the test program act as the command.
const commandLine = "HASTINGS_TEST_COMMAND"

func TestMain(m *testing.M) {
	if line := os.Getenv(commandLine); line != "" {
		os.Args = append(os.Args[:1], words(line)...)
		main()
	}
	m.Run()
}

func TestKilledCommandIsPickedUp(t *testing.T) {
	program, err := os.Executable()
	check(t, err)
	inFolder(t, map[string]string{"draws.csv": "as it was"})
	const request = "sample banana --sampler nuts --seed 4 --warmup 20000 --thin 25 --ess 6000 --json --estimate 'x[1] > 1' "
	began := time.Now()
	want := hastings(t, exitDone, request+"--out whole.csv")
	// Kills are spaced by the run's own length, so that they land on a machine of any speed.
	longestLife := time.Since(began) / 8
	const saving = request + "--out draws.csv --state run.state --checkpoint-every 1ms"

	rng, kills := rand.New(rand.NewPCG(1, 1)), 0
	written := func() time.Time {
		if info, err := os.Stat("run.state"); err == nil {
			return info.ModTime()
		}
		return time.Time{}
	}
	for range 10 {
		command, before := exec.CommandContext(t.Context(), program), written()
		command.Env = append(os.Environ(), commandLine+"="+saving)
		check(t, command.Start())
		for began := time.Now(); written().Equal(before) && time.Since(began) < time.Minute; {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(time.Duration(rng.Float64() * float64(longestLife)))
		_ = command.Process.Kill() // it may have finished
		if command.Wait() == nil {
			break
		}
		if text := read(t, "draws.csv"); text != "as it was" && text != read(t, "whole.csv") {
			t.Fatal("a kill left a torn output")
		}
		kills++
	}
	got := hastings(t, exitDone, saving)
	if read(t, "draws.csv") != read(t, "whole.csv") || fmt.Sprint(got.summary(t).Estimates) != fmt.Sprint(want.summary(t).Estimates) || kills == 0 {
		t.Errorf("after %d kills the run differs:\n%s", kills, got.stdout)
	}
}

func TestStateExtendsARun(t *testing.T) {
	inFolder(t, nil)
	servers := " --server " + startServer(t, service.Config{}) + " --server " + startServer(t, service.Config{})
	hastings(t, exitDone, "sample banana --chains 3 --ess 400 --seed 1 --state run.state")
	wantText(t, hastings(t, exitDone, "sample banana --draws 2000 --state run.state"+servers).stderr, "Going on from run.state")
	hastings(t, exitDone, "sample banana --draws 2500 --state run.state --out extended.csv")
	hastings(t, exitDone, "sample banana --draws 2500 --chains 3 --out whole.csv --seed 1")
	if read(t, "extended.csv") != read(t, "whole.csv") {
		t.Error("the extended run differs")
	}
}

// These runs are far too short for their ESS, whatever the seed.
func TestStateKeepsTheSeedThatTheServerPicked(t *testing.T) {
	inFolder(t, nil)
	const line = "sample normal(0,1) --ess 1e4 --max-draws "
	seed := regexp.MustCompile(`from seed (\d+)`).FindStringSubmatch(hastings(t, exitUntrusted, line+"10 --state run.state").stdout)[1]
	if hastings(t, exitUntrusted, line+"20 --out - --state run.state").stdout != hastings(t, exitUntrusted, line+"20 --out - --seed "+seed).stdout {
		t.Errorf("the run extended from seed %s differs", seed)
	}
}

func TestStateRefusalsChangeNothing(t *testing.T) {
	inFolder(t, map[string]string{"draws.csv": "as it was", "notes.txt": strings.Repeat("not a state file\n", 2000)})
	hastings(t, exitDone, "sample banana --seed 1 --state run.state --out first.csv")
	hastings(t, exitDone, "sample banana --draws 500 --seed 1 --state open.state")
	open, err := statefile.Open("open.state")
	check(t, err)
	defer func() { check(t, open.Close()) }()
	for line, want := range map[string]string{
		"ring --state run.state":                   "--state: the checkpoint of chain 1 is from another run: the target differs",
		"banana --state run.state --seed 2":        "the seed was 1, not 2",
		"banana --state run.state --chains 2":      "has 4 chains, not 2",
		"banana --state run.state --draws 10":      "--draws: chain 1 already has 1000 draws",
		"banana --state run.state --out run.state": "it is also the input run.state",
		"banana --state notes.txt":                 "it is not a state file",
		"banana --state .":                         "it is not a regular file",
		"banana --state open.state":                "another process is using it",
		"banana --checkpoint-every 1":              "needs --state or --server",
		"bananas --state new.state":                "no family or catalogue entry",
	} {
		wantText(t, hastings(t, exitRefused, "sample --out draws.csv "+line).stderr, want)
	}
	hastings(t, exitDone, "sample banana --state run.state --out again.csv")
	files, err := filepath.Glob("*")
	check(t, err)
	if read(t, "draws.csv") != "as it was" || read(t, "again.csv") != read(t, "first.csv") || len(files) != 6 {
		t.Errorf("something changed among %v", files)
	}
}

func TestCrashLeavesNoTemporaryFileBehind(t *testing.T) {
	inFolder(t, map[string]string{".hastings-LEFT.tmp": "", "kept.txt": ""})
	hastings(t, exitDone, "sample banana --seed 1 --state run.state")
	state, err := statefile.Open("run.state")
	check(t, err)
	_, err = state.SwapScratch(".hastings-LEFT.tmp kept.txt")
	check(t, err)
	check(t, state.Close())
	hastings(t, exitDone, "sample banana --state run.state --out draws.csv")
	if files, _ := filepath.Glob("*"); fmt.Sprint(files) != "[draws.csv kept.txt run.state]" {
		t.Errorf("the folder holds %v", files)
	}
}

// The file must never be made afresh: a change that breaks it needs a new version.
func TestStateOfVersion1StillOpens(t *testing.T) {
	inFolder(t, map[string]string{"run.state": read(t, "testdata/v1.state")})
	const request = "sample 'gamma(shape=3, rate=1)' --sampler metropolis --proposal 'normal(0, 3)' --state run.state "
	wantText(t, hastings(t, exitDone, request+"--draws 2000 --out draws.csv").stderr, "holds 20 draws")
	rows := rowsOf(t, read(t, "draws.csv"))
	if got := fmt.Sprint(len(rows), rows[10], rows[2001]); got != "4001 [1 10 1.4616831437623032] [2 1 2.5491096531043334]" {
		t.Errorf("got %s", got)
	}
}
