// Imports what most small programs and their tests do, so that it is compiled ahead of them.
package main

import (
	_ "bufio"
	_ "encoding/json"
	_ "fmt"
	_ "log"
	_ "math/rand"
	_ "regexp"
	"testing"
)

func TestNothing(t *testing.T) {}
