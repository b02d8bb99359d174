// Command draws prints the Go client's draws as CSV.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	missing := math.NaN()
	data := map[string]*pb.Array{
		"y": {Dims: []uint32{2, 3}, Values: []float64{11, 12, missing, 21.5, 22, 23}},
		"z": {Dims: []uint32{2, 3, 4}, Values: []float64{
			111, 112, 113, 114, 121, 122, missing, 124, 131, 132, 133, 134,
			211, 212, 213, missing, 221, 222, 223, 224, 231, 232, 233, 234,
		}},
	}
	run := must(client.New(must(client.Dial(os.Args[1]))).Collect(context.Background(), &pb.SampleRequest{
		Target:   client.Model("model.bug", string(must(os.ReadFile("model.bug"))), data),
		Monitors: []string{"sigma", "b", "y", "z"},
		Seed:     new(uint64(1<<53 - 1)),
	}))
	names := client.Columns(run.Start)
	columns := make([][][]float64, len(names))
	fmt.Print(".chain,.iteration")
	for j, name := range names {
		columns[j] = run.Draws(name)
		fmt.Printf(",%q", name)
	}
	for chain, draws := range columns[0] {
		for i := range draws {
			row := fmt.Appendf(nil, "\n%d,%d", chain+1, i+1)
			for _, column := range columns {
				row = fmt.Append(append(row, ','), column[chain][i])
			}
			must(os.Stdout.Write(row))
		}
	}
}
