package remote

import (
	"os"
	"path/filepath"

	"github.com/fitcheck/fitcheck/adapters"
)

// install writes the adapters into dir, and returns an environment in which a command finds them.
func install(dir string) ([]string, error) {
	for name, text := range map[string]string{"fitcheck.py": adapters.Python(), "fitcheck.R": adapters.R} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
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
