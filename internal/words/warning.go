package words

import (
	"fmt"
	"strings"

	"cairn/internal/event"
	"cairn/internal/query"
)

// Warnings words each warning. The result is never nil, so JSON writes an empty one as [].
func Warnings(warnings []event.Warning) []string {
	sentences := make([]string, len(warnings))
	for i, w := range warnings {
		sentences[i] = Warning(w)
	}
	return sentences
}

// Warning says how an answer may fall short, and what to do about it.
func Warning(warning event.Warning) string {
	const quoteIt = "put the value in quotes if that is what you meant"
	switch w := warning.(type) {
	// These are about an answer.
	case event.MonthsLeftOut:
		return monthsLeftOut(w)
	case event.SourcesLeftOut:
		return fmt.Sprintf("this leaves out events of %s that arrived in %s, which were dropped by retention",
			strings.ReplaceAll(w.Sources, " ", ", "), someMonths(w.Count, w.First, w.Last))
	case event.UnknownSizes:
		return "the sources' sizes leave out " + w.Month.String() + ", whose files in the archive could not be read"
	case event.EventsUnread:
		return "this leaves out " + damagedEvents(w) + " missing or damaged; run `cairn verify`"
	case event.EventsUnchecked:
		return "this relies on " + damagedEvents(event.EventsUnread(w)) + " too damaged to be compared with the ledger; run `cairn verify`"
	case event.CatalogueUnchecked:
		return "the list of segments cannot be checked, so this answer is not to be relied on; run `cairn verify`"
	case event.UnknownSource:
		return unknownSource(w)
	case event.RulesShared:
		return "a rule that reads more than your sources shows only those of its latest matches that lie wholly in them; try the rule to see all of yours"
	case event.KindUnknown:
		return "is: may miss events of " + w.Source + ", whose kind it does not know; put that source back in the configuration"
	case event.WordOnlyInBytes:
		value := event.Shorten(query.Quote(w.Word), 60)
		return "a word alone is looked for only in an event's text; raw:" + value + " finds it elsewhere in the event"
	case event.QueriesWithheld:
		return "raw: and json. do not look inside the recorded queries of other readers; an admin's search does"
	case event.NotAsSigned:
		return "This is not the event that Cairn signed, so do not rely on it. Run `cairn verify`."
	case event.DroppedBeforeHold:
		if w.Source != "" {
			return fmt.Sprintf("the source %s was dropped from %s before this hold was placed", w.Source, w.Month)
		}
		return w.Month.String() + " was dropped before this hold was placed"
	case event.ReviewsNotAsSigned:
		return reviewsNotAsSigned(w)
	case event.ArchiveSkipped:
		return archiveSkipped
	case event.RulesBehind:
		return rulesBehind(w)
	case event.CutShort:
		return cutShort(w)

	// These are about how a query was read.
	case event.NotAColumn:
		if w.Nearest == "" {
			return notAColumn(w.Name, "put it in quotes if that is what you meant")
		}
		return notAColumn(w.Name, "did you mean "+w.Nearest+":?")
	case event.NegatedColumn:
		return notAColumn(w.Name, "to leave events out, write NOT "+w.Column+":")
	case event.JSONWithoutPath:
		return notAColumn(w.Name, "give a path, as in json.event.process.cwd:/tmp")
	case event.WildcardInPath:
		return "[ and * are part of a name in " + w.Path + "; a path searches every element of an array without them"
	case event.MissingColon:
		return missingColon(w)
	case event.LowerCaseOr:
		return fmt.Sprintf("%q was searched for as text; for either of two terms, write OR", w.Written)
	case event.ExpressionAsText:
		return `~" was searched for as text; a regular expression needs a column or a path, as in text:~"a|b"`
	case event.QuotesAsText:
		return w.Term + " was searched for with its quotes, because no space follows the closing one"
	case event.ComparisonAsText:
		return w.Term + " was matched as plain text, because only a number can follow < or >; " + quoteIt
	case event.RangeAsText:
		return w.Term + " was matched as plain text, because it is not a range like 10.0.0.0/8 or 2001:db8::/32; " + quoteIt
	}
	// A warning that has no sentence yet must still be seen.
	return fmt.Sprintf("%#v", warning)
}

func someMonths(count int, first, last event.Month) string {
	if count > 1 {
		return fmt.Sprintf("%d months from %s to %s", count, first, last)
	}
	return first.String()
}

func monthsLeftOut(w event.MonthsLeftOut) string {
	when := someMonths(w.Count, w.First, w.Last)
	var why string
	switch w.Reason {
	case event.LeftOutArchived:
		why = "are in the archive; add [archive] to the configuration to search them"
	case event.LeftOutDropped:
		why = "were dropped by retention"
	case event.LeftOutOfTail:
		why = "have left the database; `cairn retention` says where they went"
	}
	return fmt.Sprintf("this leaves out events that arrived in %s, which %s", when, why)
}

// damagedEvents names the events, and ends with the verb that agrees with them.
func damagedEvents(w event.EventsUnread) string {
	if w.Count > 1 {
		return fmt.Sprintf("events at %d of the positions from %d to %d, which are", w.Count, w.First, w.Last)
	}
	return fmt.Sprintf("the event at position %d, which is", w.First)
}

func unknownSource(w event.UnknownSource) string {
	if w.OnlySeen {
		return w.Term + " matches no source that you may see; check its spelling"
	}
	where := "the configuration or the trail"
	if w.OnlyConfigured {
		where = "the configuration, and the trail's senders could not be read"
	}
	return fmt.Sprintf("%s matches no source in %s; check its spelling", w.Term, where)
}

func notAColumn(name, advice string) string {
	return fmt.Sprintf("%q is not a column, so the term was searched for as text; %s", name, advice)
}

func missingColon(w event.MissingColon) string {
	advice := w.Field + ":VALUE"
	switch {
	case strings.ContainsAny(w.Operator, "<>"):
		advice = w.Field + ":" + w.Operator + "NUMBER"
	case strings.Contains(w.Operator, "~"):
		advice = w.Field + `:~"EXPRESSION"`
	}
	if strings.HasPrefix(w.Operator, "!") {
		advice = "NOT " + advice
	}
	return fmt.Sprintf("%s%s was searched for as text; write %s, or put the text in quotes", w.Name, w.Operator, advice)
}
