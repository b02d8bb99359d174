// Command collect times the Go client as it gathers a run, for bench/python_rate.py.
//
//	collect ADDRESS TARGET DRAWS
//
// It prints the number of values and the seconds that they took.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: collect ADDRESS TARGET DRAWS")
	}
	draws, err := strconv.ParseUint(os.Args[3], 10, 32)
	if err != nil {
		log.Fatal(err)
	}
	conn, err := client.Dial(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	began := time.Now()
	run, err := client.New(conn).Collect(context.Background(), &pb.SampleRequest{Target: client.Text(os.Args[2]), Draws: new(uint32(draws))})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(uint64(run.Start.Chains)*draws*uint64(len(run.Start.Plan.Columns)), time.Since(began).Seconds())
}
