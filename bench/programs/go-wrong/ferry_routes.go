// Command ferry_routes lists the ways to travel between two ports.
package main

import (
	"fmt"
	"slices"
	"strings"
)

// Crossing is a one-way ferry service.
type Crossing struct {
	From, To string
	Minutes  int
}

// Route is the ports of a journey, in order, and its total sailing time.
type Route struct {
	Ports   []string
	Minutes int
}

var timetable = []Crossing{
	{"Alder", "Brack", 25},
	{"Alder", "Corran", 70},
	{"Brack", "Corran", 30},
	{"Corran", "Dunlin", 20},
	{"Corran", "Eider", 35},
	{"Corran", "Alder", 70},
	{"Dunlin", "Fulmar", 45},
	{"Eider", "Fulmar", 20},
}

// Last returns the port where the route ends.
func (r Route) Last() string {
	return r.Ports[len(r.Ports)-1]
}

// Extend returns a new route that continues r with one more crossing.
func (r Route) Extend(c Crossing) Route {
	return Route{Ports: append(r.Ports, c.To), Minutes: r.Minutes + c.Minutes}
}

// FindRoutes returns every route between two ports that visits no port twice,
// quickest first.
func FindRoutes(crossings []Crossing, from, to string) []Route {
	var found []Route
	queue := []Route{{Ports: []string{from}}}
	for len(queue) > 0 {
		route := queue[0]
		queue = queue[1:]
		if route.Last() == to {
			found = append(found, route)
			continue
		}
		for _, c := range crossings {
			if c.From == route.Last() && !slices.Contains(route.Ports, c.To) {
				queue = append(queue, route.Extend(c))
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Route) int { return a.Minutes - b.Minutes })
	return found
}

func main() {
	for _, trip := range [][2]string{{"Alder", "Fulmar"}, {"Brack", "Eider"}} {
		routes := FindRoutes(timetable, trip[0], trip[1])
		fmt.Printf("%s to %s: %d route(s)\n", trip[0], trip[1], len(routes))
		for _, route := range routes {
			fmt.Printf("  %3d min  %s\n", route.Minutes, strings.Join(route.Ports, " > "))
		}
	}
}
