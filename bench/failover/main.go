// Command failover checks that runs survive the loss of their servers.
//
// It puts three servers behind HAProxy on loopback, and kills and restarts them
// at random during a run. The CSV must equal that of an unbroken run, byte for
// byte. It needs haproxy and make build, and runs from the top of the repository.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	bin       = flag.String("bin", "bin", "the folder of hastings and hastings-server")
	only      = flag.String("only", "", "run only the cases that match this `pattern`, such as 'nuts --ess'")
	kills     = flag.Int("kills", 20, "the kills that must break a call, in each run")
	warmKills = flag.Int("warm-up-kills", 5, "how many of them must come during warm-up, and how many after it")
	work      = flag.Duration("work", 6*time.Second, "the CPU time of a run; it is doubled if the run ends too soon")
	seed      = flag.Uint64("seed", 1, "seeds the runs and the kills")
)

var cars = []string{"examples/cars.bug", "--data", "examples/cars.csv"}

// cases gives each sampler a target.
var cases = []struct {
	sampler string
	target  []string
}{
	{"auto", cars},
	{"direct", []string{"gamma(shape=3, rate=1)"}},
	{"rejection", []string{"beta(alpha=2, beta=5)"}},
	{"metropolis", []string{"banana", "--proposal", "normal(0, 1)", "--tune"}},
	{"metropolis-hastings", []string{"gamma(shape=3, rate=1)", "--proposal", "uniform(-3, 4)"}},
	{"random-walk", cars},
	{"independence", []string{"correlated_normal"}},
	{"gibbs", cars},
	{"slice", []string{"banana"}},
	{"nuts", cars},
}

const (
	chains = 4
	draws  = 1000
	// longestRun and mostDoublings bound a case.
	longestRun    = 5 * time.Minute
	mostDoublings = 3
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "failover:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "hastings-failover-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	servers, err := startCluster(ctx, folder)
	defer servers.stop()
	if err != nil {
		return err
	}
	t := trial{servers: servers, folder: folder, rng: rand.New(rand.NewPCG(*seed, 0))}
	fmt.Println("| Run | Kills | Broke a call in warm-up | Broke one later | Rows, all equal |\n|---|--:|--:|--:|--:|")
	for _, c := range cases {
		for _, length := range [][]string{{"--draws", strconv.Itoa(draws)}, {"--ess", strconv.Itoa(chains * draws)}} {
			name := c.sampler + " " + length[0]
			if !chosen.MatchString(name) {
				continue
			}
			args := slices.Concat([]string{"sample", "--sampler", c.sampler, "--seed", fmt.Sprint(*seed)}, c.target)
			count, rows, err := t.compare(ctx, args, length)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			fmt.Printf("| `%s` | %d | %d | %d | %d |\n", name, count.all, count.inWarmup, count.later, rows)
		}
	}
	return nil
}

// trial compares runs on a cluster with unbroken ones.
type trial struct {
	servers *cluster
	folder  string
	rng     *rand.Rand
}

func (t *trial) compare(ctx context.Context, args, length []string) (count tally, rows int, err error) {
	ctx, cancel := context.WithTimeout(ctx, longestRun)
	defer cancel()
	steps, err := stepsIn(ctx, *work, args)
	if err != nil {
		return count, 0, err
	}
	broken, unbroken := filepath.Join(t.folder, "broken.csv"), filepath.Join(t.folder, "unbroken.csv")
	for range mostDoublings + 1 {
		// Three tenths of the steps are warm-up.
		sized := slices.Concat(args, length, []string{"--warmup", strconv.Itoa(steps * 3 / 10), "--thin", strconv.Itoa(1 + steps*7/10/draws)})
		count, err = t.harass(ctx, append(sized, "--out", broken))
		doubted := untrusted(err)
		if err != nil && !doubted {
			return count, 0, err
		}
		if !count.enough() {
			steps *= 2
			continue
		}
		if _, err := hastings(ctx, append(sized, "--out", unbroken)); err != nil && !untrusted(err) {
			return count, 0, err
		} else if untrusted(err) != doubted {
			return count, 0, fmt.Errorf("the verdict differs from an unbroken run's: hastings %s", strings.Join(sized, " "))
		}
		got, gotErr := os.ReadFile(broken)
		want, wantErr := os.ReadFile(unbroken)
		if err = errors.Join(gotErr, wantErr); err == nil && !bytes.Equal(got, want) {
			err = fmt.Errorf("the draws differ from an unbroken run's: hastings %s", strings.Join(sized, " "))
		}
		return count, bytes.Count(want, []byte("\n")) - 1, err
	}
	return count, 0, fmt.Errorf("the run was too short: %d kills broke a call in warm-up, and %d later", count.inWarmup, count.later)
}

// stepsIn finds how many steps each chain can take in some CPU time.
func stepsIn(ctx context.Context, budget time.Duration, args []string) (int, error) {
	for thin := 2; ; thin *= 4 {
		took, err := hastings(ctx, slices.Concat(args, []string{"--draws", strconv.Itoa(draws), "--thin", strconv.Itoa(thin)}))
		if err != nil && !untrusted(err) {
			return 0, err
		}
		if took > 150*time.Millisecond {
			return int(float64(thin*draws) * budget.Seconds() / took.Seconds()), nil
		}
	}
}

// hastings runs the command with its own server, and returns its CPU time.
func hastings(ctx context.Context, args []string) (time.Duration, error) {
	command := exec.CommandContext(ctx, filepath.Join(*bin, "hastings"), args...)
	said, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, said)
	}
	if command.ProcessState == nil {
		return 0, err
	}
	return command.ProcessState.UserTime(), err
}

// untrusted reports whether the command delivered its draws, but with a grave warning.
// That can be bad luck: a run's length, and so its draws, depend on the machine's speed.
func untrusted(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 3
}
