// Go's HTTP server, which answers from SQLite through cgo.
package main

/*
#cgo LDFLAGS: -lsqlite3
#include <sqlite3.h>
#include <stdlib.h>
#include <time.h>

static int count_names(void) {
	sqlite3 *database;
	sqlite3_open(":memory:", &database);
	sqlite3_exec(database, "create table t as with recursive n(i) as (select 1 union all "
		"select i + 1 from n where i < 200) select printf('item %d', i * 7919 % 1000) a from n;"
		"create index by_name on t(a); delete from t where a like '%7%'", 0, 0, 0);
	int count = sqlite3_changes(database);
	sqlite3_close(database);
	return count;
}

__attribute__((noinline)) static double clocked_sleep(void) {
	struct timespec start, end, rest = {.tv_nsec = 100000000};
	clock_gettime(CLOCK_MONOTONIC, &start);
	while (nanosleep(&rest, &rest) != 0)
		continue;
	clock_gettime(CLOCK_MONOTONIC, &end);
	return (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e9;
}
*/
import "C"

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
)

func catalogue(response http.ResponseWriter, _ *http.Request) {
	items := make([]map[string]any, C.count_names())
	for id := range items {
		items[id] = map[string]any{"id": id, "name": fmt.Sprint("item ", id*7919%1000)}
	}
	compressed := gzip.NewWriter(response)
	defer compressed.Close()
	json.NewEncoder(compressed).Encode(items)
}

func main() {
	http.HandleFunc("/", catalogue)
	http.HandleFunc("/pause", func(response http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(response, C.clocked_sleep())
	})
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	go http.Serve(listener, nil)
	fmt.Printf("Listening (%d)\n", os.Getpid())
	<-stop
}
