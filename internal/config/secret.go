package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cairn/internal/files"
)

// A Secret is one credential of a source.
type Secret struct {
	// Name says which secret this is without revealing it: "$VAULT_HMAC", or
	// "secrets.txt:2" for a line of a file.
	Name  string
	Value string `json:"-"`
}

// String keeps the value out of anything that prints a Source.
func (s Secret) String() string { return s.Name }

// readSecrets takes a relative file to be in dir.
func readSecrets(variable, file, dir string) ([]Secret, error) {
	switch {
	case variable != "" && file != "":
		return nil, errors.New("it has both secret_env and secret_file; keep one, the file if you need several secrets")
	case variable != "":
		return secretFromEnv(variable)
	case filepath.IsAbs(file):
		return secretsFromFile(file)
	case file != "":
		return secretsFromFile(filepath.Join(dir, file))
	}
	return nil, nil
}

var variablePattern = regexp.MustCompile(`^[\w.-]+$`)

func secretFromEnv(variable string) ([]Secret, error) {
	// What is not a name may be the secret itself, so it is not repeated.
	if !variablePattern.MatchString(variable) {
		return nil, errors.New(`secret_env is not the name of a variable; write the name alone, without "$" or its value`)
	}
	value := strings.TrimSpace(os.Getenv(variable))
	if value == "" {
		return nil, fmt.Errorf("the variable %s is unset or empty; set it in Cairn's environment", variable)
	}
	return []Secret{{Name: "$" + variable, Value: value}}, nil
}

func secretsFromFile(path string) ([]Secret, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("secret_file: %w; check its path and permissions", err)
	}
	var secrets []Secret
	for i, line := range strings.Split(string(text), "\n") {
		if value := strings.TrimSpace(line); value != "" {
			secrets = append(secrets, Secret{Name: fmt.Sprintf("%s:%d", filepath.Base(path), i+1), Value: value})
		}
	}
	if len(secrets) == 0 {
		return nil, fmt.Errorf("the secret_file %s is empty; write one secret a line in it", path)
	}
	return secrets, nil
}
