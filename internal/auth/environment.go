package auth

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"cairn/internal/sys/files"
)

// Setting returns the variable CAIRN_name, or else NINHO_name, so that ninho's
// environment file works as it is.
func Setting(name string) string {
	return cmp.Or(os.Getenv("CAIRN_"+name), os.Getenv("NINHO_"+name))
}

// SecretSetting is Setting, or the content of the file that name_FILE gives. No
// secret has a flag, which would show in the process list.
func SecretSetting(name string) (string, error) {
	value, path := Setting(name), Setting(name+"_FILE")
	if path == "" {
		return value, nil
	}
	if value != "" {
		return "", fmt.Errorf("both CAIRN_%s and CAIRN_%[1]s_FILE are set; keep one", name)
	}
	text, err := files.ReadText(path)
	if err != nil {
		return "", fmt.Errorf("CAIRN_%s_FILE: %w; check its path and permissions", name, err)
	}
	// Spaces may be part of a password.
	value = strings.Trim(string(text), "\r\n")
	if value == "" || strings.ContainsAny(value, "\r\n") {
		return "", fmt.Errorf("CAIRN_%s_FILE: %s must hold the secret alone, on one line", name, path)
	}
	return value, nil
}
