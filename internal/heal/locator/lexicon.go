package locator

import (
	"slices"
	"strings"
	"sync"
)

// The lexicon is the English of user interfaces. A phrase is written as one
// word. In a list of groups, a semicolon ends a group.
const (
	// Ways to write one word.
	spellings = `button btn; password pwd passwd pass pw; quantity qty; address addr; message msg; number num nr;
		image img; previous prev; delete del; description desc; config configuration; information info; navigation nav;
		email emailaddress mail; phone telephone tel phonenumber telephonenumber; checkbox chk cb; text txt; link lnk;
		center centre; color colour; favorite favourite fav; catalog catalogue; license licence; organization organisation org;
		firstname fname; lastname lname; username uname; birthday dob dateofbirth birthdate; amount amt; account acct;
		confirm confirmation; pagination pager paginator; dropdown ddl; minimum min; maximum max; category categories;
		ascending asc; document doc; application app; administrator admin; checkout; checkin; wishlist; without; dont; cannot cant;
		expiry expiration exp expirydate expirationdate; register registration; subscribe subscription; pay payment;
		reference ref; notification notif; language lang; product prod; destination dest; department dept; customer cust; user usr;
		search srch; calculate calc; preference pref; password passcode; comment cmt; select sel;
		repository repo; environment env; project proj; employee emp; transaction txn; street streetaddress; month mm; year yy yyyy`
	synonyms = `login signin logon; logout signout logoff; register signup createaccount createnewaccount join;
		delete remove; add create new addnew createnew; edit change update modify; search find lookup;
		submit send place post; next continue proceed forward nextstep; previous back goback; close dismiss; accept agree allow;
		reject decline deny; select choose pick; clear reset; refresh reload; retry tryagain; buy purchase; start begin getstarted;
		finish complete done; show view see display; cart basket bag shoppingcart shoppingbag shoppingbasket;
		coupon promo voucher discount couponcode promocode vouchercode discountcode; zip zipcode postcode postalcode postal;
		lastname surname familyname; firstname givenname forename; settings preferences; photo picture image; city town;
		cvv cvc securitycode; help support; increase increment plus; decrease decrement minus; modal dialog popup;
		enable turnon; disable turnoff; remember rememberme keepmesignedin keepmeloggedin staysignedin; forgot forgotten;
		learnmore readmore findoutmore; showmore loadmore viewmore seemore; company organization; upload attach; phone mobilenumber mobilephone`
	// Words that can stand for each other where the rest of a name agrees: "Post comment" and "Add comment".
	kin = `delete trash; add post write leave; save update apply; place submit confirm complete finish; export download; apply redeem use;
		subscribe signup join; open show view; confirm repeat retype reenter verify; book reserve; reset forgot recover; get request; run start launch`
	// Words that only invite the user to fill in a field.
	invitations = `add write leave provide insert choose select pick file optional required`
	// Words that a field's name may gain at its end and still ask for the same thing.
	measures = `level list search option choice`
	// What the forms in a page's frame are for.
	sideForms = `newsletter subscribe feedback`
	articles  = `a an the my your our this`

	// Words that may come and go with no change of meaning.
	fillers = `a an the to of for as at in on with and or by your my our me i us you this it is please now here go today
		changes form main primary default user page item action container wrapper wrap root inner content section panel
		box group control row col cell element el component ui js qa test e2e tw mui base icon label text body value area bar
		header footer navigation toolbar top cta trigger lg md sm large small full enter type`
	// The fillers that can also be what a control acts on, so that one in the place of another makes another control.
	things = `user page item row col cell group section label text type test`
	// Words that name a kind of control, each group after its role.
	widgets = `button: button; link: link anchor; tab: tab; textbox: input field textbox textarea textfield editor;
		combobox: dropdown combobox picker selector; checkbox: checkbox toggle switch; radio: radio`

	// Words that one element must not be taken for another over: each excludes the rest of its group.
	contrasts = `login logout register; add delete; save cancel discard; submit cancel clear; confirm cancel; ok cancel; apply clear; yes no;
		accept reject; approve reject; next previous; open close; show hide; expand collapse; enable disable; start stop pause; play pause stop;
		import export; upload download; increase decrease; upgrade downgrade; buy sell; deposit withdraw; undo redo; archive restore; delete restore;
		register leave; lock unlock; on off; in out; up down; to from; left right; more less; first last; old current; minimum maximum;
		start end; ascending descending; high low; highest lowest; newest oldest; before after; public private; light dark;
		top bottom; header footer; small medium large;
		firstname lastname middle username; shipping billing; home work; monthly yearly annual weekly daily; departure return arrival;
		checkin checkout; origin destination; inbound outbound; sender recipient; credit debit; csv pdf json xml excel xlsx;
		google github facebook apple microsoft twitter paypal sso; cart wishlist`
	// Words that single out one of several like elements, or turn a meaning round.
	qualifiers = `all selected every other another confirm repeat retype verify again secondary alternate backup emergency guest
		draft later template permanently forever forgot resend newsletter advanced bulk only
		hint strength subject history policy help status error failed unavailable count settings`
	negations = `not no dont never without cannot non nicht kein keine ohne pas niet geen não nie не без`
	// Verbs after which there may be no way back.
	harmful = `delete cancel clear discard reject disable deactivate unsubscribe logout archive revoke block close stop undo skip leave`
	// Verbs that an element may go on to give an object: "Download" becomes "Download report".
	transitive = `save submit search download upload export import apply add edit print share filter sort subscribe refresh copy`
	otherVerbs = `publish preview pay buy duplicate move rename reply invite approve accept`
	// Verbs that a caption may gain: "Cart" becomes "View cart".
	harmless = `submit next show open select`
)

// entry is what the lexicon knows of a word or phrase.
type entry struct{ spelling, meaning string }

type lexicon struct {
	entries map[string]entry
	// kin is keyed by spelling.
	kin map[string][]int
	// The rest are keyed by meaning.
	roles                                                     map[string]string
	contrasts                                                 map[string][]int
	filler, negation, harmful, transitive, decisive, harmless map[string]bool
}

var english = sync.OnceValue(func() *lexicon {
	l := &lexicon{entries: map[string]entry{}, kin: map[string][]int{}, roles: map[string]string{}, contrasts: map[string][]int{}}
	for _, group := range groups(spellings) {
		for _, text := range group {
			l.entries[stem(text)] = entry{stem(group[0]), stem(group[0])}
		}
	}
	meanings := map[string]string{}
	for _, group := range groups(synonyms) {
		for _, text := range group {
			l.entries[stem(text)] = l.lookUp(text)
			meanings[l.lookUp(text).spelling] = stem(group[0])
		}
	}
	for key, known := range l.entries {
		if meaning, found := meanings[known.spelling]; found {
			l.entries[key] = entry{known.spelling, meaning}
		}
	}
	for _, group := range groups(widgets) {
		for _, text := range group[1:] {
			l.entries[stem(text)] = l.lookUp(text)
			l.roles[l.lookUp(text).meaning] = strings.TrimSuffix(group[0], ":")
		}
	}
	for i, group := range groups(contrasts) {
		for meaning := range l.set(group...) {
			l.contrasts[meaning] = append(l.contrasts[meaning], i)
		}
	}
	for i, group := range groups(kin) {
		for _, text := range group {
			spelling := l.lookUp(text).spelling
			l.kin[spelling] = append(l.kin[spelling], i)
		}
	}
	l.filler = l.set(fillers)
	l.negation = l.set(negations)
	l.harmful = l.set(harmful)
	l.transitive, l.harmless = l.set(transitive), l.set(harmless)
	l.decisive = l.set(qualifiers, negations, harmful, transitive, otherVerbs, strings.ReplaceAll(contrasts, ";", ""))
	return l
})

func groups(list string) [][]string {
	var all [][]string
	for group := range strings.SplitSeq(list, ";") {
		all = append(all, strings.Fields(group))
	}
	return all
}

func (l *lexicon) set(lists ...string) map[string]bool {
	meanings := map[string]bool{}
	for text := range strings.FieldsSeq(strings.Join(lists, " ")) {
		meanings[l.lookUp(text).meaning] = true
	}
	return meanings
}

func (l *lexicon) lookUp(text string) entry {
	if known, found := l.entries[stem(text)]; found {
		return known
	}
	return entry{stem(text), stem(text)}
}

// stem takes off a plural's ending. Other endings stay, since "Save" is not "Saved".
func stem(text string) string {
	switch {
	case len(text) <= 3 || text == "news" || text == "changes":
	case strings.HasSuffix(text, "ies"):
		return strings.TrimSuffix(text, "ies") + "y"
	case strings.HasSuffix(text, "sses"), strings.HasSuffix(text, "xes"), strings.HasSuffix(text, "ches"):
		return strings.TrimSuffix(text, "es")
	case !strings.HasSuffix(text, "ss") && !strings.HasSuffix(text, "us"):
		return strings.TrimSuffix(text, "s")
	}
	return text
}

// opposed reports whether two words exclude each other.
func opposed(a, b word) bool {
	if a.meaning == b.meaning {
		return false
	}
	for _, prefix := range []string{"un", "de", "dis", "in", "non"} {
		if a.spelling == prefix+b.spelling || b.spelling == prefix+a.spelling {
			return true
		}
	}
	return shareGroup(english().contrasts[a.meaning], english().contrasts[b.meaning])
}

func akin(a, b word) bool { return shareGroup(english().kin[a.spelling], english().kin[b.spelling]) }

func shareGroup(a, b []int) bool {
	return slices.ContainsFunc(a, func(group int) bool { return slices.Contains(b, group) })
}

func listed(list, text string) bool { return strings.Contains(" "+list+" ", " "+text+" ") }
