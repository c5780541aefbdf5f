package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// go test starts in the package's folder. It is read early because a test may
// call t.Chdir.
var packageDir, errPackageDir = os.Getwd()

// locate returns the module's root, and the package under test relative to it.
func locate(t testing.TB) (root, pkg string) {
	t.Helper()
	if errPackageDir != nil {
		t.Fatal(errPackageDir)
	}
	for root = packageDir; ; root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			return root, pkg
		}
		if root == filepath.Dir(root) {
			t.Fatalf("no go.mod above %s; run the tests with go test", packageDir)
		}
		pkg = filepath.Join(filepath.Base(root), pkg)
	}
}
