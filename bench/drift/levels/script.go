package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/rote/rote/internal/demo"
	"github.com/rote/rote/internal/install"
)

// script replays a recording in a warm browser, with a fresh context for each task.
type script struct {
	driver  *playwright.Playwright
	browser playwright.Browser
	timeout time.Duration
}

func startScript(ctx context.Context, o options) (clerk, error) {
	driverDir, driverErr := install.Installer{}.Driver(ctx)
	executable, browserErr := install.Installer{}.Browser(ctx, os.Getenv("ROTE_BROWSER"))
	if err := errors.Join(driverErr, browserErr); err != nil {
		return nil, err
	}
	driver, err := playwright.Run(&playwright.RunOptions{DriverDirectory: driverDir})
	if err != nil {
		return nil, err
	}
	browser, err := driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{ExecutablePath: &executable})
	if err != nil {
		return nil, errors.Join(err, driver.Stop())
	}
	return script{driver, browser, o.scriptTimeout}, nil
}

func (s script) stop() { _, _ = s.browser.Close(), s.driver.Stop() }

func (s script) prepare(_ context.Context, portal *site) (enter, error) {
	return func(_ context.Context, t task) (c claim, err error) {
		page, err := s.browser.NewPage()
		if err != nil {
			return c, err
		}
		defer func() { err = errors.Join(err, page.Close()) }()
		if _, err := page.Goto(portal.url + "/login"); err != nil {
			return c, err
		}
		page.SetDefaultTimeout(float64(s.timeout.Milliseconds()))
		c.reference, err = recording(page, t)
		if err != nil && (errors.Is(err, playwright.ErrTimeout) || strings.Contains(err.Error(), "strict mode violation")) {
			return claim{failure: strings.Join(strings.Fields(err.Error()), " ")}, nil
		}
		return c, err
	}, nil
}

// recording has the locators that Playwright's recorder prefers, for the unchanged portal, with the task's values put in.
func recording(page playwright.Page, t task) (reference string, err error) {
	byRole := func(role playwright.AriaRole, name string) playwright.Locator {
		return page.GetByRole(role, playwright.PageGetByRoleOptions{Name: name})
	}
	option := strconv.Itoa(slices.Index(demo.Vendors(), t.vendor))
	for _, step := range []func() error{
		func() error { return byRole("textbox", "Username").Fill(demo.User) },
		func() error { return byRole("textbox", "Password").Fill(demo.Password) },
		func() error { return byRole("button", "Sign in").Click() },
		func() error { return byRole("link", "New invoice").Click() },
		func() error {
			_, err := page.GetByLabel("Vendor *").SelectOption(playwright.SelectOptionValues{Values: &[]string{option}})
			return err
		},
		func() error { return byRole("textbox", "Amount *").Fill(t.amount()) },
		func() error { return byRole("button", "Save").Click() },
		func() error { return page.GetByText("Invoice saved.").WaitFor() },
	} {
		if err := step(); err != nil {
			return "", err
		}
	}
	return page.GetByText("R-").InnerText()
}
