package client_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/service"
)

// This draws until E[log X] is known well enough, then leaves the loop, which cancels the run.
func ExampleExpectation() {
	conn, stop, err := service.Embed(service.Config{}) // or client.Dial("127.0.0.1:50051")
	if err != nil {
		log.Fatal(err)
	}
	defer stop()

	request := &pb.SampleRequest{Target: client.Text("gamma(shape=3, rate=1)"), OpenEnded: true}
	meanLog := client.NewExpectation(func(d client.Draw) float64 { return math.Log(d.Value("x")) })
	for event, err := range client.New(conn).Events(context.Background(), request) {
		if err != nil {
			log.Print(err)
			return
		}
		meanLog.Observe(event)
		if estimate := meanLog.Estimate(); estimate.Draws > 1000 && estimate.Error < 0.002 {
			fmt.Printf("%.1f\n", estimate.Mean)
			break
		}
	}
	// Output: 0.9
}
