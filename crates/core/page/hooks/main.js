// Installs the hooks.

import { followMessages } from './messages.js';
import {
  answerQuestions,
  declinePasskeys,
  reportClosedRoots,
  reportListeners,
  reportPrinting,
  reportScriptedClicks,
} from './report.js';
import { followWork } from './work.js';
import { keepNames } from './wrap.js';

keepNames();
followWork();
followMessages();
declinePasskeys();
reportPrinting();
reportListeners();
reportClosedRoots();
reportScriptedClicks();
answerQuestions();
