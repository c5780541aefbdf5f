package auditd

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheStarterRulesCoverTheClock(t *testing.T) {
	text, err := os.ReadFile("../../../deploy/audit.rules")
	if err != nil {
		t.Fatal(err)
	}
	wanted := []string{"-w /etc/localtime -p wa"}
	for arch, calls := range map[string]string{
		"b64": "settimeofday clock_settime adjtimex clock_adjtime",
		"b32": "settimeofday clock_settime adjtimex clock_adjtime stime 404 405",
	} {
		for name := range strings.FieldsSeq(calls) {
			wanted = append(wanted, `-a always,exit -F arch=`+arch+` -S \S*\b`+name+`\b.*`)
		}
	}
	for _, want := range wanted {
		if !regexp.MustCompile(`(?m)^` + want + ` -k time$`).Match(text) {
			t.Errorf("no rule matches %s", want)
		}
	}
}
