package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// growth compares the most that the server has had resident after 10^7 draws of one run, and after 10^8.
func growth(ctx context.Context, s *server, _ time.Duration) error {
	return s.connect(func(c *client.Client) error {
		var peaks []float64
		draws, mark := 0, 10_000_000
		for event, err := range c.Events(ctx, &pb.SampleRequest{Target: client.Text("banana"), OpenEnded: true,
			Sampler: &pb.Sampler{Method: pb.Method_METHOD_RANDOM_WALK}}) {
			if err != nil {
				return err
			}
			if draws += int(event.GetDraws().GetCount()); draws < mark {
				continue
			}
			now, err := s.read()
			if err != nil {
				return err
			}
			fmt.Printf("after %d draws: %.1f MiB resident, %.1f at most\n", draws, now.resident, now.peak)
			if peaks, mark = append(peaks, now.peak), 10*mark; len(peaks) == 2 {
				break
			}
		}
		fmt.Printf("growth: %.1f%%\n", 100*(peaks[1]/peaks[0]-1))
		if peaks[1] >= 1.1*peaks[0] {
			return errors.New("memory grew by 10% or more")
		}
		return nil
	})
}
