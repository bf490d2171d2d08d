package remote

import (
	"embed"
	"os"
	"path/filepath"
)

//go:embed adapters/*.py adapters/*.R
var adapters embed.FS

// File returns a starter file, "subjects.py" or "subjects.R", or an adapter, "fitcheck.py" or "fitcheck.R".
func File(name string) ([]byte, error) {
	return adapters.ReadFile("adapters/" + name)
}

// install writes the adapters into dir, and returns an environment in which a command finds them.
func install(dir string) ([]string, error) {
	for _, name := range []string{"fitcheck.py", "fitcheck.R"} {
		text, err := File(name)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), text, 0o600)
		}
		if err != nil {
			return nil, err
		}
	}
	path := dir
	if rest := os.Getenv("PYTHONPATH"); rest != "" {
		path += string(os.PathListSeparator) + rest
	}
	// On a few rows a thread pool costs more than it saves. Later entries win, so the user's setting stands.
	env := append([]string{"OMP_NUM_THREADS=1"}, os.Environ()...)
	return append(env, "PYTHONPATH="+path, "FITCHECK_R="+filepath.Join(dir, "fitcheck.R")), nil
}
