// Package chrome reads the signed-in state of a person's own Chrome through its debugging port.
//
// It only reads: it opens no tab, runs no script and changes no setting. Playwright's
// own connection would take over the browser's downloads and attach to every tab.
package chrome

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/recipe"
)

// patience leaves a person the time to accept Chrome's question about the connection.
const patience = time.Minute

// State is a Playwright storage state.
type State struct {
	Cookies []Cookie  `json:"cookies"`
	Origins []Storage `json:"origins"`
}

// Cookie is one cookie of a State.
type Cookie struct {
	Name         string  `json:"name"`
	Value        string  `json:"value"`
	Domain       string  `json:"domain"`
	Path         string  `json:"path"`
	Expires      float64 `json:"expires"`
	HTTPOnly     bool    `json:"httpOnly"`
	Secure       bool    `json:"secure"`
	SameSite     string  `json:"sameSite,omitempty"`
	PartitionKey string  `json:"partitionKey,omitempty"`
}

// Storage is an origin's local storage.
type Storage struct {
	Origin string `json:"origin"`
	Items  []Item `json:"localStorage"`
}

// Item is one entry of local storage.
type Item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Read returns the cookies that Chrome would send to the origins, and the local storage of those that are open in a tab.
func Read(ctx context.Context, address string, origins []string) (State, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c, err := connect(ctx, address)
	if err != nil {
		return State{}, err
	}
	// This also ends the sessions with its tabs.
	defer func() { _ = c.socket.CloseNow() }()
	var state State
	if state.Cookies, err = c.cookies(ctx, origins); err == nil {
		state.Origins, err = c.storage(ctx, origins)
	}
	return state, err
}

func (c *connection) cookies(ctx context.Context, origins []string) (ours []Cookie, _ error) {
	var all struct {
		Cookies []struct {
			Cookie
			Partition struct{ TopLevelSite string } `json:"partitionKey"`
		}
	}
	if err := c.call(ctx, "", "Storage.getCookies", nil, &all); err != nil {
		return nil, fmt.Errorf("its cookies could not be read: %w", err)
	}
	for _, cookie := range all.Cookies {
		site := cookie.Partition.TopLevelSite
		// One that is partitioned under another site belongs to a visit to that site.
		within := func(origin string) bool { return recipe.SiteOf(recipe.HostOf(origin)) == recipe.HostOf(site) }
		if recipe.CookieGoesTo(cookie.Domain, origins) && (site == "" || slices.ContainsFunc(origins, within)) {
			cookie.PartitionKey = site
			ours = append(ours, cookie.Cookie)
		}
	}
	return ours, nil
}

func (c *connection) storage(ctx context.Context, origins []string) (ours []Storage, _ error) {
	var contexts struct{ BrowserContextIDs []string }
	if err := c.call(ctx, "", "Target.getBrowserContexts", nil, &contexts); err != nil {
		return nil, err
	}
	var open struct {
		TargetInfos []struct{ TargetID, Type, URL, BrowserContextID string }
	}
	if err := c.call(ctx, "", "Target.getTargets", nil, &open); err != nil {
		return nil, err
	}
	for _, tab := range open.TargetInfos {
		origin := recipe.OriginOf(tab.URL)
		// The cookies are those of the default context, and the storage must be of the same sign-in.
		if tab.Type != "page" || !recipe.FitsAnyOrigin(origins, origin) || slices.Contains(contexts.BrowserContextIDs, tab.BrowserContextID) ||
			slices.ContainsFunc(ours, func(s Storage) bool { return s.Origin == origin }) {
			continue
		}
		items, err := c.items(ctx, tab.TargetID, origin)
		if err != nil {
			return nil, fmt.Errorf("its tab at %s gave no local storage (%w). Reload that tab, or close it", origin, err)
		}
		ours = append(ours, Storage{origin, items})
	}
	return ours, nil
}

func (c *connection) items(ctx context.Context, tab, origin string) ([]Item, error) {
	var attached struct{ SessionID string }
	if err := c.call(ctx, "", "Target.attachToTarget", map[string]any{"targetId": tab, "flatten": true}, &attached); err != nil {
		return nil, err
	}
	var stored struct{ Entries [][2]string }
	id := map[string]any{"securityOrigin": origin, "isLocalStorage": true}
	err := c.call(ctx, attached.SessionID, "DOMStorage.getDOMStorageItems", map[string]any{"storageId": id}, &stored)
	items := []Item{}
	for _, entry := range stored.Entries {
		items = append(items, Item{entry[0], entry[1]})
	}
	return items, err
}
