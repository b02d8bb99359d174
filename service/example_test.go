package service_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hastings/hastings/catalog"
	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
	"github.com/hastings/hastings/service"
)

// This offers a density written in Go, and samples it. Serve offers it to other programs.
func ExampleEmbed() {
	targets := catalog.New()
	err := targets.RegisterTarget("quartic", "A density with a flat top.", sampler.Custom{
		LogDensity: func(x []float64) float64 { return -x[0] * x[0] * x[0] * x[0] },
	})
	if err != nil {
		log.Fatal(err)
	}
	conn, stop, err := service.Embed(service.Config{Catalog: targets})
	if err != nil {
		log.Fatal(err)
	}
	defer stop()

	request := &pb.SampleRequest{Target: client.Text("quartic"), Ess: new(uint32(20_000)), Seed: new(uint64(1))}
	run, err := client.New(conn).Collect(context.Background(), request)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("sd %.1f, trustworthy: %v\n", run.Summary.Values[0].Sd, run.Summary.Trustworthy)
	// Output: sd 0.6, trustworthy: true
}
