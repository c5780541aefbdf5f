package config

import (
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// An Archive is where months go when they leave the database: Folder, or else URL.
type Archive struct {
	Place
	// AfterMonths is zero to archive nothing more.
	AfterMonths int
	Folder      string

	URL                            *url.URL
	Bucket, Prefix, Region, CAFile string
	// Keys reads the bucket's credentials. A command that goes without the other secrets may
	// still need these.
	Keys func() (access, secret string, err error)
}

type archiveTable struct {
	AfterMonths   *int   `toml:"after_months"`
	Folder        string `toml:"folder"`
	URL           string `toml:"url"`
	Region        string `toml:"region"`
	CAFile        string `toml:"ca_file"`
	AccessKey     any    `toml:"access_key"`
	AccessKeyEnv  string `toml:"access_key_env"`
	AccessKeyFile string `toml:"access_key_file"`
	SecretKey     any    `toml:"secret_key"`
	SecretKeyEnv  string `toml:"secret_key_env"`
	SecretKeyFile string `toml:"secret_key_file"`
}

func (t *archiveTable) resolve(at Place, retentionMonths int, secrets secretReader) (a *Archive, err error) {
	if t == nil {
		return nil, nil
	}
	at.subject = "[archive]: "
	if t.AfterMonths == nil {
		return nil, at.Errorf("it does not say when a month leaves the database; add after_months = 3, say")
	}
	a = &Archive{Place: at, AfterMonths: *t.AfterMonths, Region: t.Region}
	switch n := a.AfterMonths; {
	case n < 0 || n > 1200:
		return nil, at.At("after_months").Errorf("after_months is %d; write 1 to 1200, or 0 to archive nothing more", n)
	case retentionMonths > 0 && n >= retentionMonths:
		return nil, at.At("after_months").Errorf("retention_months = %d would drop each month before it was archived, as it counts time in the archive too; raise that, or lower after_months", retentionMonths)
	case (t.Folder == "") == (t.URL == ""):
		return nil, at.Errorf(`it needs one place; write either folder = "PATH" or url = "https://HOST/BUCKET"`)
	case t.URL != "":
		return a, t.resolveBucket(a, secrets)
	case strings.Contains(t.Folder, "://"):
		return nil, at.At("folder").Errorf(`a folder is a path; for object storage write url = "https://HOST/BUCKET"`)
	case *t != archiveTable{AfterMonths: t.AfterMonths, Folder: t.Folder}:
		return nil, at.At("folder").Errorf("a folder takes no region, ca_file or keys; remove them")
	}
	a.Folder, err = filepath.Abs(at.Path(t.Folder))
	return a, err
}

var bucketPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)

func (t *archiveTable) resolveBucket(a *Archive, secrets secretReader) (err error) {
	if a.URL, err = url.Parse(t.URL); err == nil {
		a.Bucket, a.Prefix, _ = strings.Cut(path.Clean("/" + a.URL.Path)[1:], "/")
	}
	if u := a.URL; err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil || u.RawQuery != "" || !bucketPattern.MatchString(a.Bucket) {
		return a.At("url").Errorf(`the url is the storage's address, a bucket and any prefix; write it like "https://s3.eu-west-2.amazonaws.com/BUCKET/PREFIX"`)
	}
	if t.CAFile != "" {
		a.CAFile = a.Path(t.CAFile)
	}
	keys := func(secrets secretReader) (access, secret string, err error) {
		access, accessErr := secrets.one(a.Place, "access_key", t.AccessKey, t.AccessKeyEnv, t.AccessKeyFile)
		secret, err = secrets.one(a.Place, "secret_key", t.SecretKey, t.SecretKeyEnv, t.SecretKeyFile)
		return access, secret, errors.Join(accessErr, err)
	}
	a.Keys = func() (string, string, error) { return keys(true) }
	_, _, err = keys(secrets)
	return err
}
