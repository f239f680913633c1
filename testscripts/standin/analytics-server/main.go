// Analytics-server stands in for Google's token service and Analytics Data API
// on loopback.
//
//	analytics-server DIR
//
// It writes its address to DIR/url, the only key it takes to DIR/key.pem, and each
// query to DIR/requests. Property 42 lies in the zone named in DIR/zone. A line of
// DIR/sessions is DAYS-AGO,USER,CHANNEL,PATH,KEY-EVENTS, and pages hold 10,000 rows.
// Each query uses up a line of DIR/faults: ok, 429, quota, html, cut, echo (an error
// that repeats the token), empty (JSON that is no report) or sampled.
package main

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/disk"
)

const token = "ya29.standin"

type object = map[string]any

func main() {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	check(os.Chdir(os.Args[1]))
	check(os.WriteFile("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}), 0o600))
	check(disk.Write("url", []byte("http://"+listener.Addr().String()), disk.Disposable))
	http.HandleFunc("POST /v1beta/properties/42:runReport", serve)
	http.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		if !valid(r, &key.PublicKey) {
			http.Error(w, `{"error": "invalid_grant", "error_description": "Invalid JWT Signature."}`, http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"access_token": %q, "expires_in": 3599}`, token)
	})
	check(http.Serve(listener, nil))
}

func valid(r *http.Request, key *rsa.PublicKey) bool {
	parts := strings.Split(r.PostFormValue("assertion"), ".")
	if len(parts) != 3 || r.PostFormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" {
		return false
	}
	decoded := func(i int) []byte { return must(base64.RawURLEncoding.DecodeString(parts[i])) }
	var jwt struct {
		Alg, Iss, Scope, Aud string
		Iat, Exp             int64
	}
	check(json.Unmarshal(decoded(0), &jwt))
	check(json.Unmarshal(decoded(1), &jwt))
	digest, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), time.Now().Unix()
	return rsa.VerifyPKCS1v15(key, crypto.SHA256, digest[:], decoded(2)) == nil && jwt.Alg == "RS256" &&
		jwt.Iss == "reader@example.invalid" && jwt.Aud == "http://"+r.Host+"/token" &&
		jwt.Scope == "https://www.googleapis.com/auth/analytics.readonly" && jwt.Iat <= now && now < jwt.Exp && jwt.Exp-jwt.Iat <= 3600
}

type query struct {
	DateRanges          []struct{ StartDate, EndDate string }
	Dimensions, Metrics []struct{ Name string }
	Limit               int `json:",string"`
	Offset              int `json:",string"`
}

func serve(w http.ResponseWriter, r *http.Request) {
	var q query
	check(json.NewDecoder(r.Body).Decode(&q))
	check(disk.Append("requests", fmt.Sprint(q.Dimensions, q.DateRanges, q.Offset)))
	refuse := func(code int, status, message string) {
		http.Error(w, fmt.Sprintf(`{"error": {"code": %d, "status": %q, "message": %q}}`, code, status, message), code)
	}
	faults, _ := os.ReadFile("faults")
	fault, later, _ := strings.Cut(string(faults), "\n")
	check(os.WriteFile("faults", []byte(later), 0o666))
	switch given := r.Header.Get("Authorization"); {
	case given != "Bearer "+token || fault == "echo":
		refuse(401, "UNAUTHENTICATED", "Invalid credentials: "+given)
	case fault == "429":
		refuse(429, "RESOURCE_EXHAUSTED", "Exhausted concurrent requests quota.")
	case fault == "quota":
		refuse(429, "RESOURCE_EXHAUSTED", "Exhausted property tokens per day.")
	case fault == "html":
		http.Error(w, "<html><title>Bad Gateway</title></html>", http.StatusBadGateway)
	case fault == "cut":
		w.Header().Set("Content-Length", "999")
		fmt.Fprint(w, `{"rows": [`)
	case fault == "empty":
		fmt.Fprint(w, `{}`)
	default:
		zone := must(time.LoadLocation(strings.TrimSpace(string(must(os.ReadFile("zone"))))))
		metadata := object{"timeZone": zone.String()}
		answer := object{"kind": "analyticsData#runReport", "metadata": metadata}
		if fault == "sampled" {
			metadata["subjectToThresholding"], metadata["samplingMetadatas"] = true, []object{{"samplesReadCount": "1", "samplingSpaceSize": "2"}}
		}
		if rows := q.rows(time.Now().In(zone)); len(rows) > q.Offset {
			answer["rows"] = rows[q.Offset:min(q.Offset+min(q.Limit, 10_000), len(rows))]
			answer["rowCount"] = len(rows)
		}
		check(json.NewEncoder(w).Encode(answer))
	}
}

func (q query) rows(now time.Time) (rows []object) {
	dates := strings.NewReplacer("today", now.Format("20060102"), "-", "")
	from, to := dates.Replace(q.DateRanges[0].StartDate), dates.Replace(q.DateRanges[0].EndDate)
	groups := map[string][][]string{}
	for line := range strings.Lines(string(must(os.ReadFile("sessions")))) {
		session := strings.Split(strings.TrimSpace(line), ",")
		date := now.AddDate(0, 0, -must(strconv.Atoi(session[0]))).Format("20060102")
		values, key := map[string]string{"date": date, "sessionDefaultChannelGroup": session[2], "landingPagePlusQueryString": session[3]}, ""
		for _, dimension := range q.Dimensions {
			key += "," + values[dimension.Name]
		}
		if from <= date && date <= to {
			groups[key] = append(groups[key], session)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		users := map[string]bool{}
		keyEvents := 0.0
		sessions := len(groups[key])
		for _, session := range groups[key] {
			users[session[1]] = true
			keyEvents += must(strconv.ParseFloat(session[4], 64))
		}
		values := object{"sessions": sessions, "totalUsers": len(users), "screenPageViews": 3 * sessions, "bounceRate": 0.25, "averageSessionDuration": 61.5, "keyEvents": keyEvents}
		var dimensions, metrics []object
		for _, value := range strings.Split(key, ",")[1:] {
			dimensions = append(dimensions, object{"value": value})
		}
		for _, metric := range q.Metrics {
			metrics = append(metrics, object{"value": fmt.Sprint(values[metric.Name])})
		}
		rows = append(rows, object{"dimensionValues": dimensions, "metricValues": metrics})
	}
	return rows
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
