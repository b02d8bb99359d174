// Command own-density serves a density written in Go, beside the usual catalogue:
//
//	go run ./examples/own-density &
//	hastings sample von_mises --server 127.0.0.1:50051 --estimate 'cos(angle)'
package main

import (
	"context"
	"log"
	"math"

	"github.com/hastings/hastings/catalog"
	"github.com/hastings/hastings/sampler"
	"github.com/hastings/hastings/service"
)

func main() {
	targets := catalog.New()
	err := targets.RegisterTarget("von_mises", "An angle that tends to lie near 0.", sampler.Custom{
		Variables:  []sampler.Parameter{{Name: "angle", Lower: sampler.Bound(-math.Pi), Upper: sampler.Bound(math.Pi)}},
		LogDensity: func(x []float64) float64 { return 2 * math.Cos(x[0]) },
	})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := service.Listen("127.0.0.1:50051", service.Security{})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(service.Serve(context.Background(), listener, service.Config{Catalog: targets}))
}
