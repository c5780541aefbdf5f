package github

import (
	"cmp"
	"strings"

	"cairn/internal/source/records"
	"cairn/internal/sys/jsonspan"
	"cairn/internal/words"
)

// Where payloads name the person that they are about, and how a run ended.
var (
	people      = []string{"member.login", "membership.user.login", "blocked_user.login", "invitation.login", "invitation.email"}
	conclusions = []string{"workflow_run.conclusion", "workflow_job.conclusion", "check_run.conclusion", "check_suite.conclusion", "deployment_status.state"}
)

// conclusion says how a run, a deployment, a commit's status or a build of Pages ended.
func conclusion(name string, o *records.Object) string {
	switch name {
	case "status":
		return o.Text("state")
	case "page_build":
		return o.Text("build.status")
	case "repository_import":
		return o.Text("status")
	}
	return o.Text(conclusions...)
}

func place(o *records.Object) string {
	return o.Text("repository.full_name", "organization.login", "organization.username", "installation.account.login")
}

// describe reads like "membership added: pat, team ops in acme". An event that is new to
// Cairn still gets its name, its action and its place.
func describe(name string, o *records.Object) string {
	if name == "push" {
		return describePush(o)
	}
	action := o.Text("action")
	if o.Is("pull_request.merged") && action == "closed" {
		action = "merged"
	}
	what := strings.ReplaceAll(records.Join(" ", cmp.Or(name, "webhook"), action), "_", " ")
	about := records.Join(", ",
		o.Text(people...),
		records.Labelled("team", o.Text("team.name")),
		records.Labelled("role", o.Text("membership.role", "invitation.role", "changes.permission.to")),
		subject(name, o),
		conclusion(name, o),
	)
	return records.Join(" ", records.Join(": ", what, records.Join(" in ", about, place(o))), changes(o))
}

func subject(name string, o *records.Object) string {
	numbered := func(object string, titles ...string) string {
		if number := o.Text(object + ".number"); number != "" {
			return records.Join(" ", "#"+number, o.Text(titles...))
		}
		return ""
	}
	if name == "create" || name == "delete" {
		return records.Join(" ", o.Text("ref_type"), o.Text("ref"))
	}
	return cmp.Or(
		numbered("pull_request", "pull_request.title"), numbered("issue", "issue.title"), numbered("discussion", "discussion.title"),
		numbered("alert", "alert.secret_type", "alert.rule.description", "alert.security_advisory.summary", "alert.affected_package_name"),
		records.Join(" ", o.Text("security_advisory.ghsa_id"), o.Text("security_advisory.summary")),
		o.Text("rule.name", "repository_ruleset.name", "key.title", "release.tag_name", "deployment.environment", "forkee.full_name",
			"workflow_run.name", "workflow_job.name", "workflow", "check_run.name", "check_suite.head_branch", "package.name",
			"label.name", "milestone.title", "page", "installation.app_slug"),
		records.Labelled("hook", o.Text("hook_id")),
		records.Join(" ", each(o.Value("repositories_added"), "full_name"), each(o.Value("repositories_removed"), "full_name")),
	)
}

// each joins one field of an array's objects.
func each(array jsonspan.Value, field string) string {
	var texts []string
	for element := range array.Elements() {
		o, _ := records.Open(element)
		texts = append(texts, o.Text(field))
	}
	return records.Join(" ", texts...)
}

// changes gives the old name or right, or else which settings changed.
func changes(o *records.Object) string {
	if was := o.Text("changes.repository.name.from", "changes.login.from", "changes.permission.from", "changes.old_permission.from",
		"changes.owner.from.user.login", "changes.owner.from.organization.login"); was != "" {
		return "(was " + was + ")"
	}
	var names []string
	_ = jsonspan.Members(o.Value("changes"), func(name string, _ int, _ jsonspan.Value) { names = append(names, name) })
	if len(names) == 0 {
		return ""
	}
	return "(changed " + strings.Join(names, ", ") + ")"
}

// describePush reads like "force-pushed 2 commits to branch main in acme/api: Fix the build".
func describePush(o *records.Object) string {
	ref := strings.NewReplacer("refs/heads/", "branch ", "refs/tags/", "tag ").Replace(o.Text("ref"))
	verb, commits := "pushed", 0
	if o.Is("forced") {
		verb = "force-pushed"
	}
	for range o.Value("commits").Elements() {
		commits++
	}
	// Gitea has no member named deleted.
	if after := o.Text("after"); o.Is("deleted") || after != "" && strings.Trim(after, "0") == "" {
		verb = "deleted"
	} else if commits > 0 {
		verb += " " + words.Plural(commits, "commit", "commits") + " to"
	}
	title, _, _ := strings.Cut(o.Text("head_commit.message"), "\n")
	return records.Join(": ", records.Join(" in ", records.Join(" ", verb, ref), place(o)), strings.TrimSpace(title))
}
