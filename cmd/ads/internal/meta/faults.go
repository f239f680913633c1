package meta

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
)

// A fault is Meta's own account of an error. Its code says more than the HTTP status.
type fault struct {
	Message   string
	Code      int
	Subcode   int  `json:"error_subcode"`
	Transient bool `json:"is_transient"`
}

func faultIn(body []byte) fault {
	var answer struct{ Error fault }
	json.Unmarshal(body, &answer) // any other body holds no fault
	return answer.Error
}

func faultOf(err error) fault {
	if failure := new(httpretry.Error); errors.As(err, &failure) {
		return faultIn(failure.Body)
	}
	return fault{}
}

func (f fault) throttled() bool {
	return slices.Contains([]int{4, 17, 32, 341, 613}, f.Code) || 80000 <= f.Code && f.Code <= 80014
}

func (f fault) tooMuchData() bool {
	return f.Code == 100 && f.Subcode == 1487534 || f.Code == 1 && strings.Contains(f.Message, "reduce the amount of data")
}

func classify(e *httpretry.Error) {
	switch f := faultIn(e.Body); {
	case f.throttled():
		var usage map[string][]struct {
			Minutes float64 `json:"estimated_time_to_regain_access"`
		}
		json.Unmarshal([]byte(e.Header.Get("X-Business-Use-Case-Usage")), &usage) // not every limit sends it
		for _, limits := range usage {
			for _, limit := range limits {
				e.Wait = max(e.Wait, time.Duration(min(limit.Minutes, 1e6)*float64(time.Minute)))
			}
		}
		e.Retry = true
		if e.Wait == 0 {
			e.Wait = time.Minute // quick retries would count against the limit
		}
	case f.tooMuchData():
		e.Retry = false
	case f.Code != 0:
		e.Retry = f.Transient || f.Code == 1 || f.Code == 2
	}
}

// explain adds the next step to an error whose code calls for one.
func explain(err error) error {
	switch f := faultOf(err); {
	case f.throttled():
		return diag.Hint(err, "Meta is limiting requests; sync again later")
	case f.tooMuchData():
		return diag.Hint(err, "give a shorter window with --last")
	case f.Code == 190, f.Code == 102:
		return diag.Hint(err, "ask for another token with: termlings request env META_ADS_ACCESS_TOKEN --replace")
	case f.Code == 10, 200 <= f.Code && f.Code <= 299, f.Code == 100 && f.Subcode == 33:
		return diag.Hint(err, "check META_AD_ACCOUNT_ID, and that the token has ads_read for that account")
	case f.Code == 2635:
		return diag.Hint(err, "set META_ADS_API_VERSION to a version that Meta still serves")
	case f.Code == 3018:
		return diag.Hint(err, "Meta keeps 37 months, and the previous window is read too; give --last 18m or less")
	}
	return err
}
