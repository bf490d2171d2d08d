package adapters

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"
)

// The modules share one namespace in the single file, so a name that two of them define would be lost.
func TestPythonHoldsEachDefinitionOnce(t *testing.T) {
	single := Python()
	paths, _ := fs.Glob(python, "python/src/fitcheck/*.py") // the pattern is valid
	definition := regexp.MustCompile(`(?m)^(?:def |class )?(\w+)[(:]|^(\w+) =`)
	defined := map[string]string{}
	for _, path := range paths {
		text, err := python.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range definition.FindAllStringSubmatch(string(text), -1) {
			name := found[1] + found[2]
			if !strings.Contains(single, "\n"+found[0]) {
				t.Errorf("%s of %s is missing", name, path)
			}
			if other, ok := defined[name]; ok {
				t.Errorf("%s and %s both define %s", other, path, name)
			}
			defined[name] = path
		}
	}
	if defined["serve"] == "" || strings.Contains(single, "from .") {
		t.Error("the file lacks serve, or still imports a module of the package")
	}
}
