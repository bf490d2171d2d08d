// Package remotetest is an adapter for tests, with subjects that are sound, faulty or
// ill-behaved. It follows docs/protocol.md and shares no code with package remote.
package remotetest

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

type request struct {
	Op, Subject string
	Model       int
	Seed        int
	Args        []array // no subject here takes a plain number
}

type array struct {
	Shape []int  `json:"shape"`
	Data  []byte `json:"data"`
}

type reply = map[string]any

var (
	requests = json.NewDecoder(os.Stdin)
	models   = map[int]func(rows int) []float64{}
	seed     int
)

// Main serves the subjects that its arguments name. NAME=OTHER declares the subject NAME under another name.
func Main() {
	byName := map[string]subject{}
	var declared []reply
	for _, arg := range os.Args[1:] {
		key, name, _ := strings.Cut(arg, "=")
		name = cmp.Or(name, key)
		s := subjects[key]
		byName[name] = s
		declaration := reply{"name": name, "role": s.role, "claim": s.claim, "loss": s.loss}
		maps.Copy(declaration, shapes[key])
		declared = append(declared, declaration)
	}
	fmt.Print("a banner with no newline")
	send(reply{"op": "hello", "protocol": 1, "subjects": declared, "versions": reply{"fake": "1.2"}})
	for {
		var batch []request
		if requests.Decode(&batch) != nil {
			return
		}
		for _, r := range batch {
			switch r.Op {
			case "call":
				send(byName[r.Subject].answer(r))
			case "predict":
				if model, ok := models[r.Model]; ok {
					send(values(model(r.Args[0].Shape[0])))
				} else {
					send(refuse("no such model"))
				}
			case "free":
				delete(models, r.Model)
			case "seed":
				seed = r.Seed
			}
		}
	}
}

func send(message reply) {
	fmt.Printf("\n@fitcheck %s\n", must(json.Marshal(message)))
}

func values(vectors ...[]float64) reply {
	return reply{"op": "return", "values": data.Map(vectors, encode)}
}

func refuse(reason string) reply { return reply{"op": "refuse", "reason": reason} }

func number(v float64) reply { return values([]float64{v}) }

// keep stores a model that predicts v everywhere.
func (r request) keep(v float64) reply {
	models[r.Model] = func(rows int) []float64 { return slices.Repeat([]float64{v}, rows) }
	return values()
}

func (r request) floats(i int) []float64 { return decode(r.Args[i].Data) }

func encode(v []float64) []byte { return must(binary.Append([]byte{}, binary.LittleEndian, v)) }

func decode(packed []byte) []float64 {
	v := make([]float64, len(packed)/8)
	must(binary.Decode(packed, binary.LittleEndian, v))
	return v
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
