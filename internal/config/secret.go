package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cairn/internal/sys/files"
)

// A Secret is one credential.
type Secret struct {
	// Name says which secret this is without revealing it: "$VAULT_HMAC", or
	// "secrets.txt:2" for a line of a file.
	Name  string
	Value string `json:"-"`
}

// String keeps the value out of anything that prints a Source.
func (s Secret) String() string { return s.Name }

// A secretReader is false for a command that may run where the secrets are not.
type secretReader bool

// read takes the values of a table's keys NAME, NAME_env and NAME_file.
// It drops the white space around each.
func (r secretReader) read(table Place, name string, inline any, variable, file string) ([]Secret, error) {
	secrets, err := r.readExactly(table, name, inline, variable, file)
	for i := range secrets {
		secrets[i].Value = strings.TrimSpace(secrets[i].Value)
	}
	return secrets, err
}

// readExactly is read, but keeps all of a variable, and all of a file's line but its ending.
func (r secretReader) readExactly(table Place, name string, inline any, variable, file string) (secrets []Secret, err error) {
	key := name
	switch {
	case inline != nil:
		err = fmt.Errorf(`a %[1]s is never written inline; write %[1]s_env = "VARIABLE" or %[1]s_file = "PATH" instead`, name)
	case variable != "" && file != "":
		key, err = name+"_file", fmt.Errorf("it has both %[1]s_env and %[1]s_file; keep one, the file if you need several secrets", name)
	case !bool(r):
	case variable != "":
		key += "_env"
		secrets, err = secretFromEnv(key, variable)
	case file != "":
		key += "_file"
		secrets, err = secretsFromFile(key, table.Path(file))
	}
	if err != nil {
		return nil, table.At(key).Errorf("%w", err)
	}
	return secrets, nil
}

// one is read, for a secret that must be there, and alone.
func (r secretReader) one(table Place, name string, inline any, variable, file string) (string, error) {
	switch secrets, err := r.read(table, name, inline, variable, file); {
	case err != nil:
		return "", err
	case variable == "" && file == "":
		return "", table.Errorf(`it has no %[1]s; add %[1]s_env = "VARIABLE" or %[1]s_file = "PATH"`, name)
	case len(secrets) > 1:
		return "", table.At(name+"_file").Errorf("the %s_file has %d lines; keep only the key in it", name, len(secrets))
	case len(secrets) == 1:
		return secrets[0].Value, nil
	}
	return "", nil
}

var variablePattern = regexp.MustCompile(`^[\w.-]+$`)

func secretFromEnv(key, variable string) ([]Secret, error) {
	// What is not a name may be the secret itself, so it is not repeated.
	if !variablePattern.MatchString(variable) {
		return nil, fmt.Errorf(`%s is not the name of a variable; write the name alone, without "$" or its value`, key)
	}
	value := os.Getenv(variable)
	if strings.TrimSpace(value) == "" {
		return nil, fmt.Errorf("the variable %s is unset or empty; set it in Cairn's environment", variable)
	}
	return []Secret{{Name: "$" + variable, Value: value}}, nil
}

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

func secretsFromFile(key, path string) ([]Secret, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; check its path and permissions", key, err)
	}
	var secrets []Secret
	for i, line := range lineEnd.Split(string(text), -1) {
		if strings.TrimSpace(line) != "" {
			secrets = append(secrets, Secret{Name: fmt.Sprintf("%s:%d", filepath.Base(path), i+1), Value: line})
		}
	}
	if len(secrets) == 0 {
		return nil, fmt.Errorf("the %s %s is empty; write one secret a line in it", key, path)
	}
	return secrets, nil
}
