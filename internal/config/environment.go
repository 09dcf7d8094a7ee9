package config

import "os"

// ForgetSecrets takes the secret settings out of the environment, which the Playwright driver and installers would inherit.
// A variable that the secret map names stays, since it is read at each use.
func (c *Config) ForgetSecrets() error {
	mapped := map[string]bool{}
	for _, m := range c.SecretMap {
		mapped[m.Env] = true
	}
	for _, s := range Settings {
		if s.Secret && !mapped[s.Env()] {
			if err := os.Unsetenv(s.Env()); err != nil {
				return err
			}
		}
	}
	return nil
}
